package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Whether files and row groups keep a healthy size, and a sync its speed, night after night. */
record SixtyNights(Table table, Report report) implements Experiment {
  private static final int NIGHTS = 60;
  private static final String LAYOUT =
      """
      CREATE MACRO spread(size) AS concat_ws(', ', min(size), quantile_disc(size, 0.5), max(size));
      WITH files AS (SELECT round(size / 1e6, 1) AS megabytes FROM read_blob('%1$s/part-*')),
           groups AS (SELECT any_value(row_group_num_rows) AS height,
                             round(sum(total_compressed_size) / 1e6, 1) AS megabytes
                      FROM parquet_metadata('%1$s/part-*') GROUP BY file_name, row_group_id)
      SELECT * FROM (SELECT count(*), spread(megabytes) FROM files),
                    (SELECT count(*), spread(height), spread(megabytes) FROM groups)
      """;

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Ladle.sync(table, warehouse, Night.EVE).run();
    describe(warehouse, Night.EVE, "After the full load");
    List<Usage> nights = new ArrayList<>();
    for (int night = 1; night <= NIGHTS; night++) {
      LocalDate day = Night.EVE.plusDays(night);
      table.live(Night.RECENT, day);
      nights.add(Ladle.sync(table, warehouse, day).run());
      warehouse.snapshot(day.minusDays(1)).delete();
      System.err.printf("Night %d of %d%n", night, NIGHTS);
    }
    describe(warehouse, Night.EVE.plusDays(NIGHTS), "After " + NIGHTS + " nights");
    String subject = String.format(Locale.ROOT, "%d nights from %,d rows: ", NIGHTS, table.size());
    report.measured(subject + "the first ten", "ladle sync", nights.subList(0, 10));
    report.measured(subject + "the last ten", "ladle sync", nights.subList(NIGHTS - 10, NIGHTS));
    warehouse.root().delete();
  }

  /** Only the first and last snapshots are checked: each one is made from the one before. */
  private void describe(Warehouse warehouse, LocalDate day, String moment)
      throws IOException, SQLException {
    warehouse.snapshotOf(day, table.rows()).verify("ladle sync");
    report.layout(moment, DuckDb.firstRow(LAYOUT.formatted(warehouse.snapshot(day).address())));
  }
}

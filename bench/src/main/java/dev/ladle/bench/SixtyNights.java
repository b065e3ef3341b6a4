package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;

/** Whether files and row groups keep a healthy size, and a sync its speed, night after night. */
record SixtyNights(Table table, Race race, Report report) implements Experiment {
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
    Warehouse young = new Warehouse(LocalStore.temporary());
    for (int night = 1; night < NIGHTS; night++) {
      LocalDate day = Night.EVE.plusDays(night);
      table.live(Night.RECENT, day);
      Programs.run(Ladle.sync(table, warehouse, day).command());
      // The table grows, so the second night to compare with is that of a warehouse begun late.
      if (night >= NIGHTS - 2) {
        Ladle.sync(table, young, day).run();
      }
      warehouse.snapshot(day.minusDays(1)).delete();
      System.err.printf("Night %d of %d%n", night, NIGHTS);
    }
    LocalDate last = Night.EVE.plusDays(NIGHTS);
    table.live(Night.RECENT, last);
    Rows all = table.rows();
    List<Usage> usages =
        race.run(
            String.format(Locale.ROOT, "%d nights from %,d rows", NIGHTS, table.size()),
            List.of(
                Ladle.night(table, warehouse, last, all).with("ladle sync, night " + NIGHTS),
                Ladle.night(table, young, last, all).with("ladle sync, night 2")));
    report.atMost(
        "Night " + NIGHTS + " / night 2 of the same rows", usages.get(0).over(usages.get(1)), 1.15);
    describe(warehouse, last, "After " + NIGHTS + " nights");
    young.root().delete();
    warehouse.root().delete();
  }

  /** Only the first and last snapshots are checked: each one is made from the one before. */
  private void describe(Warehouse warehouse, LocalDate day, String moment)
      throws IOException, SQLException {
    warehouse.snapshotOf(day, table.rows()).verify("ladle sync");
    report.layout(moment, DuckDb.firstRow(LAYOUT.formatted(warehouse.snapshot(day).address())));
  }
}

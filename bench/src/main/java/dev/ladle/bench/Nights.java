package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Three nights in a row: each merge against DuckDB's, and the first whole sync against the old way.
 */
record Nights(Table table, Set<Section> sections, boolean slowPeers, Race race, Report report)
    implements Experiment {
  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Ladle.sync(table, warehouse, Night.EVE).run();
    LocalDate first = Night.EVE.plusDays(1);
    Rows afterFirst = sync(warehouse, Night.RECENT, first);
    if (sections.contains(Section.SYNC)) {
      raceSyncs(warehouse, first, afterFirst);
    }
    if (sections.contains(Section.MERGE)) {
      raceMerges(warehouse, Night.RECENT, first, afterFirst, 0.35);
      LocalDate second = first.plusDays(1);
      raceMerges(warehouse, Night.SCATTERED, second, sync(warehouse, Night.SCATTERED, second), 0.6);
      LocalDate third = second.plusDays(1);
      raceMerges(warehouse, Night.REWRITE, third, sync(warehouse, Night.REWRITE, third), 0.9);
    }
    warehouse.root().delete();
  }

  /** Makes the merges' inputs, unmeasured, and returns what the table holds after the night. */
  private Rows sync(Warehouse warehouse, Night night, LocalDate day)
      throws IOException, SQLException {
    table.live(night, day);
    Ladle.sync(table, warehouse, day).run();
    return table.rows();
  }

  private void raceSyncs(Warehouse warehouse, LocalDate day, Rows all)
      throws IOException, SQLException {
    String work = "Sync, " + Night.RECENT.title;
    Rows changed = table.rowsWhere(Table.changedOn(day));
    Output increment = new Output(warehouse.increment(day), Format.PARQUET, changed);
    List<Contender> contenders =
        new ArrayList<>(
            List.of(Ladle.sync(table, warehouse, day, increment, warehouse.snapshotOf(day, all))));
    if (slowPeers) {
      contenders.add(
          Sqoop.importDay(
              table, day, new Output(LocalStore.temporary(), Format.SQOOP_TEXT, changed)));
      // Spark reads Ladle's Parquet increment, which spares it parsing Sqoop's text.
      contenders.add(Spark.merge(warehouse, day, warehouse.mergeOf(all)));
    }
    List<Usage> usages = race.run(work, contenders);
    if (slowPeers) {
      double oldWay = usages.get(1).wallSeconds() + usages.get(2).wallSeconds();
      report.atLeast(work + ": (Sqoop + Spark) / Ladle", oldWay / usages.get(0).wallSeconds(), 12);
    }
  }

  private void raceMerges(Warehouse warehouse, Night night, LocalDate day, Rows all, double limit)
      throws IOException, SQLException {
    String work = "Merge, " + night.title;
    Output merged = warehouse.mergeOf(all);
    List<Usage> usages =
        race.run(
            work,
            List.of(
                Ladle.merge(warehouse, day, "id", merged), DuckDb.merge(warehouse, day, merged)));
    report.atMost(work + ": Ladle / DuckDB", usages.get(0).over(usages.get(1)), limit);
  }
}

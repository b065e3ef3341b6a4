package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** A load to ORC against one to Parquet, and a merge of ORC against Spark's. */
record Orc(Table table, boolean slowPeers, Race race, Report report) implements Experiment {
  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse orc = new Warehouse(LocalStore.temporary());
    Warehouse parquet = new Warehouse(LocalStore.temporary());
    Rows loaded = table.rows();
    List<Usage> loads =
        race.run(
            "Full load, by format",
            List.of(
                Ladle.sync(
                        table,
                        orc,
                        Night.EVE,
                        new Output(orc.snapshot(Night.EVE), Format.ORC, loaded))
                    .with("ladle sync --as-orcfile", "--as-orcfile"),
                Ladle.sync(table, parquet, Night.EVE, parquet.snapshotOf(Night.EVE, loaded))));
    report.atMost("Full load: ORC / Parquet", loads.get(0).over(loads.get(1)), 1.3);
    parquet.root().delete();
    LocalDate day = Night.EVE.plusDays(1);
    table.live(Night.RECENT, day);
    Ladle.sync(table, orc, day).run();
    Output merged = new Output(orc.root().child("merged"), Format.ORC, table.rows());
    List<Contender> contenders = new ArrayList<>(List.of(Ladle.merge(orc, day, "id", merged)));
    if (slowPeers) {
      contenders.add(Spark.merge(orc, day, merged));
    }
    String work = "Merge of ORC, " + Night.RECENT.title;
    List<Usage> merges = race.run(work, contenders);
    if (slowPeers) {
      report.atLeast(work + ": Spark / Ladle", merges.get(1).over(merges.get(0)), 5);
    }
    orc.root().delete();
  }
}

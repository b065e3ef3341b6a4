package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The whole table to Parquet, against the time it takes just to read it, and against Spark. */
record ParquetLoad(Table table, boolean slowPeers, Race race, Report report) implements Experiment {
  private static final String WORK = "Full load to Parquet";

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Output output = new Output(LocalStore.temporary(), Format.PARQUET, table.rows());
    List<Contender> contenders =
        new ArrayList<>(
            List.of(
                Ladle.importAll(table, output), Drain.of(table), ConnectorX.load(table, output)));
    if (slowPeers) {
      contenders.add(Spark.load(table, output));
    }
    List<Usage> usages = race.run(WORK, contenders);
    report.atMost(WORK + ": Ladle / the drain", usages.get(0).over(usages.get(1)), 1.25);
    report.atLeast(WORK + ": ConnectorX / Ladle", usages.get(2).over(usages.get(0)), 1.24);
    output.directory().delete();
  }
}

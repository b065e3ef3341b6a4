package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The whole table to comma-separated text, against Sqoop. */
record TextLoad(Table table, boolean slowPeers, Race race, Report report) implements Experiment {
  private static final String WORK = "Full load to text";

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Output output = new Output(LocalStore.temporary(), Format.SQOOP_TEXT, table.rows());
    List<Contender> contenders = new ArrayList<>(List.of(Ladle.importAll(table, output)));
    if (slowPeers) {
      contenders.add(Sqoop.importAll(table, output));
    }
    List<Usage> usages = race.run(WORK, contenders);
    if (slowPeers) {
      report.atMost(WORK + ": Ladle / Sqoop", usages.get(0).over(usages.get(1)), 0.5);
    }
    output.directory().delete();
  }
}

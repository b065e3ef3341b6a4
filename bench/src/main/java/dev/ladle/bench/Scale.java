package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * Whether time grows in step with ten times the rows, and memory not at all, on the night that
 * rewrites the most. The server is its own, and holds the large table in memory.
 */
record Scale(MySqlServer server, long rows, Race race, Report report) implements Experiment {
  static final int TIMES = 10;

  @Override
  public List<Table> tables() {
    return List.of();
  }

  @Override
  public void run() throws IOException, SQLException {
    Table small = new Table(server, "small", rows).load();
    Table large = small.repeated("large", TIMES);
    Trial.Result ofSmall =
        new Trial("Scale", small, "id", Night.REWRITE).run(race, LocalStore.temporary());
    Trial.Result ofLarge =
        new Trial("Scale", large, "id", Night.REWRITE).run(race.once(), LocalStore.temporary());
    compare("Full load", ofSmall.load(), ofLarge.load());
    compare("Merge", ofSmall.merge(), ofLarge.merge());
  }

  private void compare(String work, Usage ofSmall, Usage ofLarge) {
    report.atMost(
        work + ", ten times the rows: time for a row", ofLarge.over(ofSmall) / TIMES, 1.1);
    report.atMost(
        work + ", ten times the rows: peak",
        ofLarge.peakMegabytes() / ofSmall.peakMegabytes(),
        1.25);
  }
}

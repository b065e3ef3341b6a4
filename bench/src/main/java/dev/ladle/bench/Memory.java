package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** Whether the peak stays flat over ten times the rows, on the night that rewrites the most. */
record Memory(Table small, Table large, Race race, Report report) implements Experiment {
  Memory(MySqlServer server, long rows, Race race, Report report) {
    this(new Table(server, "small", rows / 5), new Table(server, "large", rows * 2), race, report);
  }

  @Override
  public List<Table> tables() {
    return List.of(small, large);
  }

  @Override
  public void run() throws IOException, SQLException {
    Trial.Result ofSmall = measure(small);
    Trial.Result ofLarge = measure(large);
    compare("Full load", ofSmall.load(), ofLarge.load());
    compare("Merge", ofSmall.merge(), ofLarge.merge());
  }

  private Trial.Result measure(Table table) throws IOException, SQLException {
    return new Trial("Memory", table, "id", Night.REWRITE).run(race, LocalStore.temporary());
  }

  private void compare(String work, Usage ofSmall, Usage ofLarge) {
    report.atMost(
        "%s: peak at %s / at %s".formatted(work, rowsOf(large), rowsOf(small)),
        ofLarge.peakMegabytes() / ofSmall.peakMegabytes(),
        1.25);
  }

  private static String rowsOf(Table table) {
    return String.format(Locale.ROOT, "%,d rows", table.size());
  }
}

package dev.ladle.bench;

import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A night of many small tables, nearby and over a long line, in turn and side by side. */
record ManyTables(MySqlServer server, Race race, Report report) implements Experiment {
  private static final int TABLES = 200;
  private static final LocalDate DAY = Night.EVE.plusDays(1);

  @Override
  public List<Table> tables() {
    return List.of();
  }

  @Override
  public void run() throws IOException, SQLException {
    Table model = new Table(server, "many", 1000).load();
    onEach("CREATE TABLE %1$s LIKE orders; INSERT INTO %1$s SELECT * FROM orders;");
    Store root = LocalStore.temporary();
    Path config =
        Files.writeString(
            Files.createTempFile("many", ".yaml"),
            "username: root\ncheck-column: lastmodify_time\nwarehouse-dir: "
                + root.address()
                + "\ntables:\n"
                + names().map(name -> "  - " + name + "\n").collect(joining()));
    sync(config, model.url(), Night.EVE).run();
    String change = "UPDATE %s SET lastmodify_time = '" + DAY + " 12:00' WHERE id MOD 100 = 0;";
    onEach(change);
    model.change(change.formatted("orders"));
    Rows expected = model.rows();
    List<Output> outputs =
        names()
            .map(
                name ->
                    new Output(root.child("dwd_" + name + "/dt=" + DAY), Format.PARQUET, expected))
            .toList();
    race.run(
        TABLES + " small tables",
        List.of(new Contender("ladle sync", sync(config, model.url(), DAY).command(), outputs)));
    try (DistantServer distant = new DistantServer(server, Duration.ofMillis(20))) {
      Contender inTurn =
          new Contender(
              "ladle sync", sync(config, distant.url(model.database()), DAY).command(), outputs);
      List<Usage> usages =
          race.run(
              TABLES + " small tables, 20 ms away",
              List.of(
                  inTurn, inTurn.with("ladle sync --parallel-tables 8", "--parallel-tables", "8")));
      report.atLeast(
          "Small tables, 20 ms away: in turn / 8 at once",
          usages.get(0).wallSeconds() / usages.get(1).wallSeconds(),
          3);
      report.withinMemoryBudget("Small tables, 8 at once", usages.get(1));
    }
    root.delete();
  }

  private static Stream<String> names() {
    return IntStream.range(0, TABLES).mapToObj(number -> "t" + number);
  }

  private void onEach(String statement) throws SQLException {
    server.execute("many", names().map(statement::formatted).collect(joining()));
  }

  private static Contender sync(Path config, String url, LocalDate day) {
    return new Contender(
        "ladle sync",
        List.of(
            Ladle.LAUNCHER,
            "sync",
            "--config",
            config.toString(),
            "--connect",
            url,
            "--dt",
            day.toString()));
  }
}

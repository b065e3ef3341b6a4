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
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A night of many small tables: nearby, and over a long line in turn and side by side. */
record ManyTables(MySqlServer server, Set<Section> sections, Race race, Report report)
    implements Experiment {
  private static final int TABLES = 200;
  private static final String DATABASE = "many";
  private static final LocalDate DAY = Night.EVE.plusDays(1);

  @Override
  public List<Table> tables() {
    return List.of();
  }

  @Override
  public void run() throws IOException, SQLException {
    Table model = new Table(server, DATABASE, 1000).load();
    onEach("CREATE TABLE %1$s LIKE orders; INSERT INTO %1$s SELECT * FROM orders;");
    Site site = Site.loaded(model);

    String change = "UPDATE %s SET lastmodify_time = '" + DAY + " 12:00' WHERE id MOD 100 = 0;";
    onEach(change);
    model.change(change.formatted("orders"));
    Rows expected = model.rows();

    if (sections.contains(Section.TABLES)) {
      race.run(TABLES + " small tables", List.of(site.night(model.url(), expected)));
    }
    if (sections.contains(Section.DISTANT)) {
      try (DistantServer distant = new DistantServer(server, Duration.ofMillis(20))) {
        raceDistant(site.night(distant.url(DATABASE), expected));
      }
    }
    site.root().delete();
  }

  private void raceDistant(Contender inTurn) throws IOException, SQLException {
    List<Usage> usages =
        race.run(
            TABLES + " small tables, 20 ms away",
            List.of(
                inTurn, inTurn.with("ladle sync --parallel-tables 8", "--parallel-tables", "8")));
    report.atLeast(
        "Small tables, 20 ms away: in turn / 8 at once", usages.get(0).over(usages.get(1)), 3);
  }

  private static Stream<String> names() {
    return IntStream.range(0, TABLES).mapToObj(number -> "t" + number);
  }

  private void onEach(String statement) throws SQLException {
    server.execute(DATABASE, names().map(statement::formatted).collect(joining()));
  }

  /** A warehouse with its config file. */
  private record Site(Store root, Path config) {
    private static final String NAME = "ladle sync";

    static Site loaded(Table model) throws IOException, SQLException {
      Store root = LocalStore.temporary();
      Path config =
          Files.writeString(
              Files.createTempFile("many", ".yaml"),
              "username: root\ncheck-column: lastmodify_time\nwarehouse-dir: "
                  + root.address()
                  + "\ntables:\n"
                  + names().map(table -> "  - " + table + "\n").collect(joining()));
      Site site = new Site(root, config);
      new Contender(NAME, site.sync(model.url(), Night.EVE)).run();
      return site;
    }

    Contender night(String url, Rows expected) {
      List<Output> snapshots =
          names()
              .map(table -> new Output(partition("dwd_" + table), Format.PARQUET, expected))
              .toList();
      Contender night = new Contender(NAME, sync(url, DAY), snapshots);
      for (String table : names().toList()) {
        night = night.clearing(partition("ods_" + table));
      }
      return night;
    }

    private Store partition(String table) {
      return root.child(table + "/dt=" + DAY);
    }

    private List<String> sync(String url, LocalDate day) {
      return List.of(
          Ladle.LAUNCHER,
          "sync",
          "--config",
          config.toString(),
          "--connect",
          url,
          "--deletes",
          "keep",
          "--dt",
          day.toString());
    }
  }
}

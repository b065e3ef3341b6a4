package dev.ladle.bench;

import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A night of many small tables: nearby, and over a long line. Ladle is told nothing of them. */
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

  private void raceDistant(Contender night) throws IOException, SQLException {
    Usage usage = race.run(TABLES + " small tables, 20 ms away", List.of(night)).get(0);
    report.atMost(
        "Small tables, 20 ms away / an eighth of 106 s", usage.wallSeconds() / (106.0 / 8), 1);
  }

  private static Stream<String> names() {
    return IntStream.range(0, TABLES).mapToObj(number -> "t" + number);
  }

  private void onEach(String statement) throws SQLException {
    server.execute(DATABASE, names().map(statement::formatted).collect(joining()));
  }

  private record Site(Store root) {
    private static final String NAME = "ladle sync";

    static Site loaded(Table model) throws IOException, SQLException {
      Site site = new Site(LocalStore.temporary());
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
          "--connect",
          url,
          "--username",
          "root",
          "--warehouse-dir",
          root.address(),
          "--exclude-tables",
          "orders",
          "--dt",
          day.toString());
    }
  }
}

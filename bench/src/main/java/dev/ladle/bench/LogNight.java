package dev.ladle.bench;

import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.MySqlServer;
import dev.ladle.testkit.servers.SettableClock;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A night of 100,000 changes from the binary log, against the same night by a window. It has a
 * server of its own, which keeps a log.
 */
record LogNight(long rows, boolean slowPeers, Race race, Report report) implements Experiment {
  // Each night changes 2% of the rows, and a fifth of its changes are deletes.
  private static final List<Map.Entry<String, String>> NIGHTS =
      List.of(
          Map.entry(
              "Log, recent changes",
"""
SELECT MAX(id) INTO @top FROM orders;
UPDATE orders SET status = 'refunded', amount = amount + 1, lastmodify_time = NOW()
WHERE id > @top * 0.95 AND id % 25 < 8;
DELETE FROM orders WHERE id > @top * 0.95 AND id % 25 IN (8, 9);
"""),
          Map.entry(
              "Log, scattered changes",
"""
UPDATE orders SET status = 'refunded', amount = amount + 1, lastmodify_time = NOW() WHERE id % 125 IN (1, 2);
DELETE FROM orders WHERE id % 250 = 3;
"""));

  @Override
  public List<Table> tables() {
    return List.of();
  }

  @Override
  public void run() throws IOException, SQLException {
    SettableClock clock = new SettableClock();
    LocalDate day = Night.EVE.plusDays(1);
    clock.runFrom(at(Night.EVE));
    try (MySqlServer server = startServer(clock, rows)) {
      Table table = new Table(server, "logged", rows).load();
      Warehouse log = new Warehouse(LocalStore.temporary());
      Warehouse window = new Warehouse(LocalStore.temporary());
      Warehouse dropping = new Warehouse(LocalStore.temporary());
      clock.runFrom(at(day));
      fromLog(table, log, Night.EVE).run();
      Ladle.sync(table, window, Night.EVE).run();
      Ladle.sync(table, dropping, Night.EVE).run();
      try (WalNight wal = new WalNight(table, day)) {
        for (Map.Entry<String, String> night : NIGHTS) {
          String work = night.getKey();
          table.change(night.getValue());
          wal.change(night.getValue(), day);
          clock.runFrom(at(day.plusDays(1)));
          Rows all = table.rows();
          List<Usage> usages =
              race.run(
                  work,
                  List.of(
                      fromLog(table, log, day, log.snapshotOf(day, all))
                          .clearing(log.increment(day)),
                      Ladle.sync(table, window, day)
                          .clearing(window.snapshot(day))
                          .clearing(window.increment(day)),
                      Ladle.syncByDefault(table, dropping, day, dropping.snapshotOf(day, all))
                          .with("ladle sync --deletes drop", "--deletes", "drop")
                          .clearing(dropping.increment(day))));
          report.atMost(
              work + ": the log / a window without deletes",
              usages.get(0).over(usages.get(1)),
              1.3);
          report.atLeast(
              work + ": a window with deletes / the log", usages.get(2).over(usages.get(0)), 4);
          Usage fromPostgres = wal.night(race, work + ", PostgreSQL", day);
          report.atMost(
              work + ": PostgreSQL's log / MySQL's", fromPostgres.over(usages.get(0)), 1.3);
          day = day.plusDays(1);
        }
        wal.change("UPDATE orders SET quantity = quantity + 1", day);
        wal.night(race.once(), "One transaction of every row, PostgreSQL", day);
      }
      day = altered(table, log, clock, day);
      if (slowPeers) {
        raceDebezium(table, log, clock, day);
        day = day.plusDays(1);
      }
      raceOneTransaction(table, log, clock, day);
      for (Warehouse each : List.of(log, window, dropping)) {
        each.root().delete();
      }
    }
  }

  private void raceDebezium(Table table, Warehouse log, SettableClock clock, LocalDate day)
      throws IOException, SQLException {
    Debezium debezium = new Debezium(table);
    long updates = table.size() / 10;
    table.change(
        "UPDATE orders SET quantity = quantity + 1 WHERE id % 9 = 0 LIMIT " + updates + ";");
    clock.runFrom(at(day.plusDays(1)));
    String work = String.format(Locale.ROOT, "Log, %,d scattered updates", updates);
    List<Usage> usages = race.run(work, List.of(night(table, log, day), debezium.reading(updates)));
    report.atLeast(
        work + ": Debezium's CPU / Ladle's",
        usages.get(1).cpuSeconds() / usages.get(0).cpuSeconds(),
        4);
  }

  private void raceOneTransaction(Table table, Warehouse log, SettableClock clock, LocalDate day)
      throws IOException, SQLException {
    table.change("UPDATE orders SET quantity = quantity + 1;");
    clock.runFrom(at(day.plusDays(1)));
    String work = "One transaction of every row";
    List<Usage> usages =
        race.run(
            work,
            List.of(night(table, log, day), Ladle.importAll(table, log.mergeOf(table.rows()))));
    report.atMost(work + " / a full load", usages.get(0).over(usages.get(1)), 2);
  }

  private static Contender night(Table table, Warehouse log, LocalDate day)
      throws IOException, SQLException {
    return fromLog(table, log, day, log.snapshotOf(day, table.rows())).clearing(log.increment(day));
  }

  /** Times three like nights, of which the later ones have an ALTER, and returns the next day. */
  private LocalDate altered(Table table, Warehouse log, SettableClock clock, LocalDate first)
      throws IOException, SQLException {
    List<String> alters =
        List.of(
            "",
            "ALTER TABLE orders ADD INDEX by_quantity (quantity);",
            "ALTER TABLE orders RENAME COLUMN amount TO total;");
    List<Usage> usages = new ArrayList<>();
    for (String alter : alters) {
      LocalDate day = first.plusDays(usages.size());
      table.change("UPDATE orders SET quantity = quantity + 1 WHERE id % 50 = 7;" + alter);
      clock.runFrom(at(day.plusDays(1)));
      usages.add(
          race.run(
                  "Log, "
                      + List.of("no ALTER", "an added index", "a renamed column")
                          .get(usages.size()),
                  List.of(night(table, log, day)))
              .get(0));
    }
    report.atMost("Log: an added index / no ALTER", usages.get(1).over(usages.get(0)), 1.2);
    report.atMost("Log: a renamed column / no ALTER", usages.get(2).over(usages.get(0)), 1.2);
    return first.plusDays(alters.size());
  }

  static MySqlServer startServer(SettableClock clock, long rows) throws IOException, SQLException {
    MySqlServer server =
        new LocalMySql(
            MySqlInstallation.fromCondaForge("mysql-server=8.4").resolve("bin/mysqld"),
            clock,
            "--innodb-buffer-pool-size=" + ((512 << 20) + rows * 300),
            "--tls-version=",
            "--performance-schema=OFF",
            "--innodb-doublewrite=OFF");
    server.execute("", "ALTER INSTANCE DISABLE INNODB REDO_LOG");
    return server;
  }

  static Instant at(LocalDate day) {
    return day.atTime(2, 0).toInstant(ZoneOffset.UTC);
  }

  private static Contender fromLog(
      Table table, Warehouse warehouse, LocalDate day, Output... outputs) {
    return Ladle.syncByDefault(table, warehouse, day, outputs)
        .with(
            "ladle sync --changes binlog",
            "--changes",
            "binlog",
            "--deletes",
            "drop",
            "--audit",
            "off");
  }
}

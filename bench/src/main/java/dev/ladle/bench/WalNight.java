package dev.ladle.bench;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.servers.LocalPostgres;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;

/** The same table and the same nights as in MySQL, from PostgreSQL's log. */
final class WalNight implements AutoCloseable {
  private final LocalPostgres server =
      LocalPostgres.withLaggingClock("shared_buffers=2GB", "max_wal_size=8GB");
  private final Warehouse warehouse = new Warehouse(LocalStore.temporary());
  private final JdbcDatabase database;
  private final Table like;

  WalNight(Table like, LocalDate day) throws IOException, SQLException {
    this.like = like;
    database = server.create("shop");
    moveTo(day);
    PostgresLoad.fill(like, database);
    sync(day.minusDays(1)).run();
  }

  /** {@code script} is MySQL's. */
  void change(String script, LocalDate day) throws IOException, SQLException {
    String top = database.rows("SELECT max(id) FROM orders").get(0);
    database.execute(script.replaceFirst("SELECT MAX.*;", "").replace("@top", top), "CHECKPOINT");
    moveTo(day.plusDays(1));
  }

  private void moveTo(LocalDate day) throws IOException, SQLException {
    server.runClockFrom(LogNight.at(day));
    database.execute("SELECT pg_sleep(3)");
  }

  Usage night(Race race, String work, LocalDate day) throws IOException, SQLException {
    // A pin of no table keeps the slot where it is, so that each timed run finds the night's
    // changes.
    String slot = database.rows("SELECT slot_name FROM pg_replication_slots").get(0);
    Path pin =
        Files.createFile(
            warehouse
                .root()
                .child(".ladle-slots/" + slot)
                .local()
                .resolve("bench@0@" + Instant.now().getEpochSecond()));
    Usage usage =
        race.run(
                work,
                List.of(
                    sync(day, warehouse.snapshotOf(day, rows()))
                        .clearing(warehouse.increment(day))))
            .get(0);
    Files.delete(pin);
    sync(day).with("ladle sync --force", "--force").run();
    return usage;
  }

  private Rows rows() throws IOException, SQLException {
    Path directory = Files.createTempDirectory("reference");
    database.execute(
        "COPY orders TO '" + directory.resolve("part-0") + "' (FORMAT csv, NULL 'NULL')");
    Rows rows = Rows.read(directory, Format.MYSQL_OUTFILE, like.columns());
    Programs.delete(directory);
    return rows;
  }

  private Contender sync(LocalDate day, Output... outputs) {
    return new Contender(
        "ladle sync --changes wal",
        List.of(
            Ladle.LAUNCHER,
            "sync",
            "--connect",
            database.url(),
            "--username",
            database.user(),
            "--table",
            "orders",
            "--changes",
            "wal",
            "--warehouse-dir",
            warehouse.root().address(),
            "--dt",
            day.toString()),
        outputs);
  }

  @Override
  public void close() throws IOException {
    server.close();
    warehouse.root().delete();
  }
}

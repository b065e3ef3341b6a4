package dev.ladle.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.servers.LocalPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A row that commits late must still arrive, with no lookback to help it. */
class PostgresWindowIT {
  private static final Instant BEFORE_MIDNIGHT = Instant.parse("2024-03-02T23:00:00Z");
  private static final Instant AFTER_MIDNIGHT = Instant.parse("2024-03-03T00:30:00Z");
  private static final Instant NEXT_NIGHT = Instant.parse("2024-03-04T00:30:00Z");
  private static final String WRITE = "UPDATE t SET name = 'late', u = now() WHERE id = 1";

  @AutoClose private static LocalPostgres server;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    server = LocalPostgres.withSettableClock();
  }

  private Warehouse loaded(String name) throws Exception {
    server.setClock(Instant.parse("2024-03-02T00:30:00Z"));
    Warehouse table = new Warehouse(server.create(name).execute(PostgresSyncIT.TABLE), root);
    table.sync(1, "--lookback", "0s").succeeded();
    server.setClock(BEFORE_MIDNIGHT);
    return table;
  }

  private static void assertArrives(Warehouse table) throws Exception {
    server.setClock(NEXT_NIGHT);
    table.sync(3, "--lookback", "0s").succeeded();
    assertThat(Duck.rows(table.snapshot(3), "SELECT name FROM t WHERE id = 1"))
        .containsExactly("late");
  }

  @Test
  void aTransactionThatHasOnlyReadHoldsTheWindowBack() throws Exception {
    Warehouse table = loaded("reading");
    try (Connection writer = table.database().connect();
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN; SELECT 1");
      server.setClock(AFTER_MIDNIGHT);
      table.sync(2, "--lookback", "0s").succeeded();
      assertThat(Nightly.completeUntil(table.snapshot(2)).toInstant())
          .isBeforeOrEqualTo(BEFORE_MIDNIGHT);
      statement.execute(WRITE + "; COMMIT");
    }
    assertArrives(table);
  }

  @Test
  void aTransactionThatIsPreparedAfterMidnightHoldsItBack() throws Exception {
    Warehouse table = loaded("prepared");
    try (Connection writer = table.database().connect();
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN; " + WRITE);
      server.setClock(AFTER_MIDNIGHT);
      statement.execute("PREPARE TRANSACTION 'slow'");
    }
    table.sync(2, "--lookback", "0s").succeeded();
    table.database().execute("COMMIT PREPARED 'slow'");
    assertArrives(table);
  }

  @Test
  void anAccountThatCannotSeeOthersIsToldAndStillWaitsForTheirWrites() throws Exception {
    JdbcDatabase owner =
        loaded("unseen").database().execute("CREATE ROLE plain LOGIN; GRANT SELECT ON t TO plain");
    Warehouse table = new Warehouse(owner.as("plain"), root);
    try (Connection writer = owner.connect();
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN; " + WRITE);
      server.setClock(AFTER_MIDNIGHT);
      assertThat(table.sync(2, "--lookback", "0s").succeeded().err())
          .contains("GRANT pg_read_all_stats TO plain");
      statement.execute("COMMIT");
    }
    assertArrives(table);
  }

  @Test
  void aStandbyThatLagsLosesNothingAndSaysWhatItLacks() throws Exception {
    try (LocalPostgres primary = LocalPostgres.start()) {
      JdbcDatabase written = primary.create("shop").execute(PostgresSyncIT.TABLE);
      try (LocalPostgres standby = primary.standby()) {
        Warehouse table = new Warehouse(standby.database("shop"), root);
        assertThat(table.sync(1).succeeded().err()).contains("standby", "--lookback");
        table.database().execute("SELECT pg_wal_replay_pause()");
        await()
            .until(
                () ->
                    table
                        .database()
                        .rows("SELECT pg_get_wal_replay_pause_state()")
                        .contains("paused"));
        written.execute("UPDATE t SET name = 'late', u = '2024-03-02 01:00' WHERE id = 1");
        table.sync(2);
        table.database().execute("SELECT pg_wal_replay_resume()");
        await()
            .until(() -> table.database().rows("SELECT name FROM t WHERE id = 1").contains("late"));
        table.sync(3, "--verify").succeeded();
        table.assertEqual(3, "SELECT id, name FROM t");
      }
    }
  }

  @Test
  void aWriterThatTheAccountCannotSeeMayStayOpenForDays() throws Exception {
    JdbcDatabase owner =
        loaded("days").database().execute("CREATE ROLE blind LOGIN; GRANT SELECT ON t TO blind");
    Warehouse table = new Warehouse(owner.as("blind"), root);
    try (Connection writer = owner.connect();
        Statement statement = writer.createStatement()) {
      server.setClock(Instant.parse("2024-03-02T14:00:00Z"));
      statement.execute("BEGIN; " + WRITE);
      server.setClock(NEXT_NIGHT);
      table.sync(3).succeeded();
      statement.execute("COMMIT");
    }
    server.setClock(NEXT_NIGHT.plus(Duration.ofDays(1)));
    table.sync(4).succeeded();
    table.assertEqual(4, "SELECT id, name FROM t");
  }

  @Test
  void aProcedureThatCommitsAsItGoesHoldsTheWindowBack() throws Exception {
    Warehouse table = loaded("procedure");
    table
        .database()
        .execute(
            "CREATE PROCEDURE slow() LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(1);"
                + " COMMIT; PERFORM pg_advisory_xact_lock(2); UPDATE t SET name = 'late', u ="
                + " statement_timestamp() WHERE id = 1; END $$");
    try (Connection gate = table.database().connect();
        Statement locks = gate.createStatement()) {
      locks.execute("SELECT pg_advisory_lock(1), pg_advisory_lock(2)");
      FutureTask<JdbcDatabase> call =
          new FutureTask<>(() -> table.database().execute("CALL slow()"));
      new Thread(call).start();
      await()
          .until(
              () ->
                  table
                      .database()
                      .rows("SELECT objid FROM pg_locks WHERE NOT granted")
                      .contains("1"));
      server.setClock(AFTER_MIDNIGHT);
      locks.execute("SELECT pg_advisory_unlock(1)");
      await()
          .until(
              () ->
                  table
                      .database()
                      .rows("SELECT objid FROM pg_locks WHERE NOT granted")
                      .contains("2"));
      table.sync(2, "--lookback", "0s").succeeded();
      assertThat(Nightly.completeUntil(table.snapshot(2)).toInstant())
          .isBeforeOrEqualTo(BEFORE_MIDNIGHT);
      locks.execute("SELECT pg_advisory_unlock(2)");
      assertThat(call.get()).isNotNull();
    }
    assertArrives(table);
  }
}

package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections that break, servers that fall silent, and runs that are stopped. */
class FaultsIT {
  private static final int ROWS = 20_000;
  private static final int MID_STREAM = 200_000;
  private static TestDatabase database;
  @TempDir Path root;

  @BeforeAll
  static void createTable() throws Exception {
    database = Tables.numbered(ROWS);
  }

  private static List<String> running(String text) throws SQLException {
    return database.rows(
        "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <>"
            + " CONNECTION_ID() AND command <> 'Sleep' AND info LIKE '%"
            + text
            + "%'");
  }

  @ParameterizedTest
  @CsvSource({"CLOSE, SYNC, closed the connection", "SILENCE, IMPORT, stopped answering"})
  void aBrokenReadIsRepeated(Relay.Fault fault, Copier copier, String cause) throws Exception {
    try (Relay relay = new Relay(database)) {
      relay.breakAfter(MID_STREAM, fault, 1);
      Copier.Copy copy =
          copier.copy(
              root,
              relay.login(fault == Relay.Fault.SILENCE ? "socketTimeout=1500" : ""),
              "--table",
              "t",
              "-m",
              2);
      copy.holdsIdsUpTo(ROWS);
      assertThat(copy.run().err()).contains("Trying again", cause);
    }
  }

  @Test
  void aReadThatKeepsBreakingFailsAndPublishesNothing() throws Exception {
    try (Relay relay = new Relay(database)) {
      relay.breakAfter(MID_STREAM, Relay.Fault.CLOSE, 10);
      Copier.Copy copy = Copier.IMPORT.copy(root, relay.login(""), "--table", "t", "-m", 1);
      copy.run().refused("Error: MySQL at", "closed the connection");
      assertThat(relay.faultsLeft()).isEqualTo(6);
      assertThat(copy.partition().getParent()).isEmptyDirectory();
    }
  }

  @Test
  void aConsistentReadIsNotRepeatedAtALaterMoment() throws Exception {
    try (Relay relay = new Relay(database)) {
      relay.breakAfter(MID_STREAM, Relay.Fault.CLOSE, 1);
      Copier.Copy copy =
          Copier.text(root, relay.login(""), "--table", "t", "-m", 2, "--consistent");
      assertThat(copy.run().refused("closed the connection").err()).doesNotContain("Trying again");
      assertThat(copy.partition()).doesNotExist();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL QUERY ", "KILL "})
  void aKilledReadIsRepeated(String kill) throws Exception {
    try (Connection gate = database.connect();
        Statement statement = gate.createStatement()) {
      statement.execute("DO GET_LOCK(DATABASE(), 60)");
      FutureTask<Copier.Copy> copy =
          new FutureTask<>(
              () ->
                  Copier.IMPORT.copy(
                      root,
                      database.login(),
                      "--table",
                      "t",
                      "-m",
                      1,
                      "--where",
                      "IF(s = 15000, GET_LOCK(DATABASE(), 60), 1)"));
      new Thread(copy).start();
      String reader =
          await()
              .until(
                  () ->
                      database.rows(
                          "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND"
                              + " state = 'User lock'"),
                  ids -> !ids.isEmpty())
              .get(0);
      statement.execute(kill + reader);
      statement.execute("DO RELEASE_LOCK(DATABASE())");
      copy.get().holdsIdsUpTo(ROWS);
      assertThat(copy.get().run().err()).contains("Trying again");
    }
  }

  @Test
  void aSilentServerIsNoticedWithoutASocketTimeoutAndASlowOneIsWaitedFor() throws Exception {
    try (Relay relay = new Relay(database)) {
      relay.breakAfter(MID_STREAM, Relay.Fault.SILENCE, 1);
      FutureTask<Copier.Copy> copy =
          new FutureTask<>(
              () ->
                  Copier.IMPORT.copy(
                      root,
                      relay.login("connectTimeout=700"),
                      "--table",
                      "t",
                      "-m",
                      1,
                      "--where",
                      "IF(s = 1, SLEEP(3), 0) = 0"));
      new Thread(copy).start();

      copy.get(2, TimeUnit.MINUTES).holdsIdsUpTo(ROWS);
      assertThat(copy.get().run().err())
          .containsOnlyOnce("Trying again")
          .contains("stopped answering");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"information_schema.columns", "EXPLAIN ", "UNIX_TIMESTAMP()", "innodb_trx"})
  void aBrokenPlanningQueryIsRepeated(String query) throws Exception {
    AtomicBoolean broken = new AtomicBoolean();
    try (Relay relay = new Relay(database)) {
      List<String> login =
          relay.watchedBy(
              message -> {
                if (message.contains(query) && !broken.getAndSet(true)) {
                  throw new IOException("The connection breaks here.");
                }
              });

      Copier.SYNC.copy(root, login, "--table", "t").holdsIdsUpTo(ROWS);
      assertThat(broken).isTrue();
    }
  }

  @Test
  void aServerThatNeverGreetsIsGivenUp() throws Exception {
    try (Relay relay = new Relay(database)) {
      relay.breakAfter(0, Relay.Fault.SILENCE, 100);
      Copier.IMPORT
          .copy(root, relay.login("connectTimeout=300"), "--table", "t")
          .run()
          .refused("MySQL at 127.0.0.1");
    }
  }

  @Test
  void sigtermEndsTheQueriesAndLeavesNothingBehind() throws Exception {
    // The server does not look at its socket during this, as it does during SLEEP.
    Ladle.Started started =
        Ladle.start(
            Map.of(),
            List.of(
                "import",
                "--target-dir",
                root.resolve("out"),
                database.login(),
                "--table",
                "t",
                "-m",
                2,
                "--where",
                "BENCHMARK(1000000, SHA2(pad, 512)) = 1"));
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> running("SELECT `id`%BENCHMARK").size() == 2);
      started.process().destroy();
      assertThat(started.finish().exited(143).err()).contains("The run was stopped");
      await().until(() -> running("BENCHMARK").isEmpty());
      assertThat(root).isEmptyDirectory();
    } finally {
      started.process().destroyForcibly();
      for (String id : running("BENCHMARK")) {
        database.execute("KILL " + id);
      }
    }
  }

  @Test
  void aStopDoesNotWaitForASilentServer() throws Exception {
    try (Relay relay = new Relay(database)) {
      relay.breakAfter(MID_STREAM, Relay.Fault.SILENCE, 2);
      FutureTask<Copier.Copy> copy =
          new FutureTask<>(() -> Copier.SYNC.copy(root, relay.login(""), "--table", "t", "-m", 2));
      Thread run = new Thread(copy);
      run.start();
      await().atMost(Duration.ofMinutes(1)).until(() -> relay.faultsLeft() < 2);
      run.interrupt();
      copy.get(30, TimeUnit.SECONDS).run().refused("The run was stopped");
      assertThat(copy.get().partition()).doesNotExist();
    }
  }
}

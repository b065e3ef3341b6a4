package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.completeUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that are open while a run reads. */
class LateCommitIT {
  private static final List<String> NO_LOOKBACK = List.of("--lookback", "0s");

  @TempDir Path root;

  /** The transaction's start says nothing of such a stamp, which a wait for a lock leaves. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (4, 'late', '2024-03-01 23:59:58')",
        "UPDATE t SET name = 'late', u = '2024-03-01 23:59:58' WHERE id = 3",
        "UPDATE t SET name = 'late' WHERE id = 2"
      })
  void aStampFromBeforeItsTransactionBeganArrivesTheNextNight(String write) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded()
            .execute("UPDATE t SET u = '2024-03-01 23:59:58' WHERE id = 2");
    try (Connection late = table.db().connect();
        Statement statement = late.createStatement()) {
      statement.execute("BEGIN; " + write);

      assertThat(table.sync(FIRST, NO_LOOKBACK).succeeded().err())
          .contains("complete only up to 2024-03-01T23:59:58", "transaction of MySQL connection");
      assertThat(table.names(FIRST)).noneMatch(row -> row.endsWith("late"));
      statement.execute("COMMIT");
    }
    table.sync(SECOND, NO_LOOKBACK).succeeded();
    assertThat(table.names(SECOND))
        .isEqualTo(table.db().rows("SELECT id, name FROM t ORDER BY id"));
  }

  @Test
  void aWriteThatWaitedForATableLockPastMidnightArrives() throws Exception {
    Nightly table = Nightly.of(root, WindowIT.STAMPED);
    try (Connection locker = table.db().connect();
        Statement lock = locker.createStatement();
        Connection writer = table.db().connect();
        Statement write = writer.createStatement()) {
      lock.execute("LOCK TABLES t WRITE");
      FutureTask<Boolean> insert =
          new FutureTask<>(
              () -> write.execute("BEGIN; INSERT INTO t (id, name) VALUES (1, 'late')"));
      new Thread(insert).start();
      await()
          .until(
              () ->
                  !table
                      .db()
                      .rows(
                          "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND"
                              + " state LIKE 'Waiting for table%'")
                      .isEmpty());
      ZoneOffset zone = WindowIT.zoneAt(-2);
      LocalDate day = LocalDate.now(zone);
      await().until(() -> LocalDateTime.now(zone).isAfter(day.plusDays(1).atTime(0, 0, 2)));
      lock.execute("UNLOCK TABLES");
      insert.get();

      table.sync(day.toString(), NO_LOOKBACK, "--time-zone", zone).succeeded();
      write.execute("COMMIT");
      table.sync(day.plusDays(1).toString(), NO_LOOKBACK, "--time-zone", zone).succeeded();

      assertThat(table.names(day.plusDays(1).toString())).containsExactly("1|late");
    }
  }

  @Test
  void aTransactionThatCanWriteIsNamedAndOneThatCannotIsNotWaitedFor() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    TestDatabase reports =
        TestDatabase.create().execute("CREATE TABLE r (id INT); INSERT INTO r VALUES (1)");
    ZoneOffset zone = WindowIT.zoneAt(43_200);
    String today = LocalDate.now(zone).toString();
    try (Connection reader = reports.connect();
        Statement statement = reader.createStatement()) {
      statement.execute("START TRANSACTION READ ONLY; SELECT * FROM r");
      Instant began = waitThreeSeconds();
      table.sync(today, "--time-zone", zone).succeeded();
      assertThat(completeUntil(table.snapshot(today)).toInstant()).isAfter(began);

      statement.execute("COMMIT; BEGIN; SELECT * FROM r");
      began = waitThreeSeconds();
      assertThat(table.sync(today, "--time-zone", zone).succeeded().err())
          .contains("in database " + reports.name());
      assertThat(completeUntil(table.snapshot(today)).toInstant()).isBefore(began);
      Ladle.run("status", root, "--max-age", "1s").refused("late", "in database " + reports.name());
    }
  }

  /** Returns when the wait began. */
  private static Instant waitThreeSeconds() {
    Instant start = Instant.now();
    await().until(() -> Instant.now().isAfter(start.plusSeconds(3)));
    return start;
  }

  @Test
  void aReadOnlyServerThatListsNoReplicationIsTrustedOnlyUpToItsNewestStamp() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.execute("SET GLOBAL read_only = ON");
    try {
      assertThat(table.sync(FIRST, NO_LOOKBACK).succeeded().err())
          .contains("is read-only", "--lookback");
      table
          .execute("INSERT INTO t VALUES (4, 'applied late', '2024-03-01 10:00')")
          .sync(SECOND, NO_LOOKBACK)
          .succeeded();
    } finally {
      table.execute("SET GLOBAL read_only = OFF");
    }
    assertThat(table.names(SECOND)).endsWith("4|applied late");
  }
}

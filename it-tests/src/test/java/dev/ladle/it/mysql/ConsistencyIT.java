package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads that race with writers and with ALTER. */
class ConsistencyIT {
  private static final char CLOSE_STATEMENT = 0x19;
  private static final int ROWS = 24_000;
  @TempDir Path root;

  /** Lets the first split finish, then does something, and only then lets the others start. */
  private static final class BetweenSplits implements Relay.Watcher {
    private final AtomicReference<Thread> first = new AtomicReference<>();
    private final CountDownLatch done = new CountDownLatch(1);
    private final Callable<?> action;
    private final AtomicInteger splits = new AtomicInteger();

    BetweenSplits(Callable<?> action) {
      this.action = action;
    }

    @Override
    public void see(String message) throws Exception {
      Thread connection = Thread.currentThread();
      if (connection.equals(first.get())
          && message.charAt(4) == CLOSE_STATEMENT
          && done.getCount() > 0) {
        action.call();
        done.countDown();
      }
      if (message.contains("SELECT `id`, `s`")) {
        splits.incrementAndGet();
        if (!first.compareAndSet(null, connection)) {
          done.await();
        }
      }
    }
  }

  private Copier.Copy copyWhile(
      TestDatabase database, Callable<?> action, Copier copier, Object... options)
      throws IOException {
    try (Relay relay = new Relay(database)) {
      BetweenSplits watcher = new BetweenSplits(action);
      List<Object> all = List.of(relay.watchedBy(watcher), "--table", "t", List.of(options));
      Copier.Copy copy = copier == Copier.SYNC ? copier.copy(root, all) : Copier.text(root, all);
      assertThat(watcher.splits).as(copy.run().err()).hasValueGreaterThan(1);
      return copy;
    }
  }

  private static TestDatabase twoRows() throws Exception {
    return TestDatabase.create()
        .execute("CREATE TABLE t (id INT PRIMARY KEY, s INT); INSERT INTO t VALUES (1, 1), (2, 9)");
  }

  private Copier.Copy importWhileSwapping(TestDatabase database, Object... options)
      throws Exception {
    return copyWhile(
        database,
        () -> database.execute("UPDATE t SET s = 10 - s"),
        Copier.IMPORT,
        "--split-by",
        "s",
        "-m",
        2,
        List.of(options));
  }

  @Test
  void rowsThatSwapSplitsAreReadOnceUnderConsistent() throws Exception {
    Copier.Copy copy = importWhileSwapping(twoRows(), "--consistent");
    assertThat(copy.lines()).containsExactly("1,1", "2,9");
    assertThat(copy.run().err()).doesNotContain("Warning");
    assertThat(copy.manifest()).containsIgnoringCase("ONE_MOMENT");
  }

  @Test
  void withoutItTheRunWarnsAndTheManifestSaysSo() throws Exception {
    Copier.Copy copy = importWhileSwapping(twoRows());
    assertThat(copy.lines()).isIn(List.of("1,1", "1,9"), List.of("2,1", "2,9"));
    assertThat(copy.run().err()).contains("missed or read twice", "--consistent");
    assertThat(copy.manifest()).containsIgnoringCase("PER_SPLIT");
  }

  @Test
  void splittingByTheKeyNeedsNoWarning() throws Exception {
    TestDatabase database = twoRows();
    assertThat(
            Copier.text(
                    root,
                    database.login(),
                    "--query",
                    "SELECT * FROM t WHERE $CONDITIONS",
                    "--split-by",
                    "id")
                .run()
                .succeeded()
                .err())
        .doesNotContain("Warning");
  }

  @Test
  void syncNeverLosesARowWhoseSplitValueMoves() throws Exception {
    TestDatabase database = Tables.numbered(ROWS);
    Callable<?> mirror = () -> database.execute("UPDATE t SET s = " + (ROWS + 1) + " - s");
    Copier.Copy consistent =
        copyWhile(database, mirror, Copier.SYNC, "--split-by", "s", "--consistent");
    consistent.holdsIdsUpTo(ROWS);
    assertThat(consistent.rows("SELECT count(*) FROM t WHERE s <> id")).containsExactly("0");
    assertThat(consistent.manifest()).containsIgnoringCase("ONE_MOMENT");
    copyWhile(database, mirror, Copier.SYNC, "--split-by", "s").holdsIdsUpTo(ROWS);
  }

  @Test
  void anAccountThatMayNotLockGetsOneMomentOnOneConnection() throws Exception {
    TestDatabase database = twoRows();
    database.execute(
        "CREATE USER "
            + database.name()
            + "; GRANT SELECT ON "
            + database.name()
            + ".* TO "
            + database.name());
    try (Relay relay = new Relay(database)) {
      List<String> login =
          relay.watchedBy(new BetweenSplits(() -> database.execute("UPDATE t SET s = 10 - s")));
      Copier.Copy copy =
          Copier.text(
              root,
              login.subList(0, 3),
              database.name(),
              "--table",
              "t",
              "--split-by",
              "s",
              "--consistent");
      assertThat(copy.lines()).containsExactly("1,1", "2,9");
      assertThat(database.rows("SELECT s FROM t ORDER BY id")).containsExactly("9", "1");
      assertThat(copy.run().err()).contains("on one connection", "GRANT LOCK TABLES");
      assertThat(copy.manifest()).containsIgnoringCase("ONE_MOMENT");
    }
  }

  @Test
  void aWriterThatKeepsTheLockOnlyCostsTheParallelism() throws Exception {
    TestDatabase database = twoRows();
    try (Connection writer = database.connect();
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN; UPDATE t SET s = 10 - s");
      Copier.Copy copy = Copier.text(root, database.login(), "--table", "t", "--consistent");
      assertThat(copy.lines()).containsExactly("1,1", "2,9");
      assertThat(copy.run().err()).contains("on one connection", "kept its lock");
      assertThat(copy.manifest()).containsIgnoringCase("ONE_MOMENT");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SYNC   | TRUNCATE t; INSERT INTO t SELECT * FROM other
          IMPORT | TRUNCATE t
          SYNC   | RENAME TABLE t TO old, other TO t
          IMPORT | DROP TABLE t; RENAME TABLE other TO t
          """)
  void aTableThatIsReplacedBetweenSplitsIsReadAgain(Copier copier, String replacement)
      throws Exception {
    TestDatabase database =
        Tables.numbered(ROWS)
            .execute("CREATE TABLE other LIKE t; INSERT INTO other SELECT id, -s, pad FROM t");

    Copier.Copy copy = copyWhile(database, () -> database.execute(replacement), copier);

    Set<String> expected = Set.copyOf(database.rows("SELECT CONCAT_WS(',', id, s, pad) FROM t"));
    assertThat(copy.run().succeeded().err()).contains("read again");
    assertThat(
            copier == Copier.SYNC
                ? copy.rows("SELECT concat_ws(',', id, s, pad) FROM t")
                : copy.lines())
        .hasSameSizeAs(expected)
        .allMatch(expected::contains);
  }

  @Test
  void anAccountThatMayOnlySelectNoticesItToo() throws Exception {
    TestDatabase database = Tables.numbered(100);
    database.execute(
        "CREATE USER " + database.name() + "; GRANT SELECT ON t TO " + database.name());
    try (Relay relay = new Relay(database)) {
      List<String> login = relay.watchedBy(new BetweenSplits(() -> database.execute("TRUNCATE t")));

      assertThat(Copier.text(root, login.subList(0, 3), database.name(), "--table", "t").lines())
          .isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"FLUSH TABLES t", "ANALYZE TABLE t"})
  void upkeepBetweenSplitsIsNoReplacement(String upkeep) throws Exception {
    TestDatabase database = Tables.numbered(100);

    assertThat(copyWhile(database, () -> database.execute(upkeep), Copier.IMPORT).lines())
        .hasSize(100);
  }

  @Test
  void verifyRecordsNothingOnAPartitionThatWasReplacedWhileItCompared() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Path snapshot = table.snapshot(Nightly.EVE);
    AtomicBoolean replaced = new AtomicBoolean();
    try (Relay relay = new Relay(table.db())) {
      List<String> login =
          relay.watchedBy(
              message -> {
                if (message.contains("SHA2(") && !replaced.getAndSet(true)) {
                  Ladle.run("update", snapshot, "--set", "name = 'x'", "--where", "id = 1")
                      .succeeded();
                }
              });

      Ladle.runFarAway("verify", login, "--table", "t", "--warehouse-dir", root);
    }
    assertThat(table.names(Nightly.EVE)).startsWith("1|x");
    assertThat(Ladle.run("status", root).out()).doesNotContain("equal");
  }

  private static String alter(String change) {
    return "SET lock_wait_timeout = 20; ALTER TABLE t " + change;
  }

  @Test
  void anAlterGetsItsTurnBetweenSplits() throws Exception {
    TestDatabase database = Tables.numbered(100);
    assertThat(
            copyWhile(database, () -> database.execute(alter("ADD extra INT")), Copier.IMPORT)
                .lines())
        .hasSize(100)
        .doesNotHaveDuplicates();
    assertThat(database.rows("SELECT COUNT(extra) FROM t")).containsExactly("0");
  }

  @Test
  void aTypeThatChangesDuringTheReadStopsIt() throws Exception {
    TestDatabase database = Tables.numbered(100);
    Copier.Copy copy =
        copyWhile(database, () -> database.execute(alter("MODIFY s BIGINT")), Copier.IMPORT);
    copy.run().refused("altered during the read");
    assertThat(copy.partition()).doesNotExist();
  }

  @Test
  void consistentReadersDoNotQueueBehindTheAlterThatWaitsForThem() throws Exception {
    TestDatabase database = Tables.numbered(100);
    FutureTask<TestDatabase> altering =
        new FutureTask<>(() -> database.execute(alter("ADD extra INT")));
    Callable<?> startAltering =
        () -> {
          new Thread(altering).start();
          return await()
              .until(
                  () ->
                      database.rows(
                          "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND"
                              + " state LIKE 'Waiting for table%'"),
                  rows -> !rows.isEmpty());
        };
    assertThat(copyWhile(database, startAltering, Copier.IMPORT, "--consistent").lines())
        .hasSize(100)
        .doesNotHaveDuplicates();
    assertThat(altering.get().rows("SELECT COUNT(extra) FROM t")).containsExactly("0");
  }
}

package dev.ladle.it.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A log's days each hold their own rows, once. */
class AppendIT {
  private static final String LOG =
      """
      CREATE TABLE t (id INT, name VARCHAR(20), u DATETIME, KEY (u));
      INSERT INTO t VALUES (1, 'old', '2024-02-28 10:00'), (2, 'twice', '2024-03-01 00:00:00'),
        (2, 'twice', '2024-03-01 00:00:00'), (3, 'last', '2024-03-01 23:59:59'), (4, 'next', '2024-03-02')
      """;
  @TempDir Path root;

  private static Ladle.Run append(Nightly log, String day, Object... more) {
    return log.sync(day, "--mode", "append", List.of(more));
  }

  private static Ladle.Run verify(Nightly log) {
    return Ladle.run("verify", log.db().login(), "--table", "t", "--warehouse-dir", log.root());
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-parquetfile", "--as-orcfile", "--as-avrodatafile", "--as-textfile"})
  void eachDayHoldsItsOwnRowsInEveryFormat(String format) throws Exception {
    Nightly log = Nightly.of(root, LOG);
    append(log, Nightly.FIRST, format).succeeded();
    append(log, Nightly.THIRD, "--verify").succeeded();
    assertThat(log.list("")).containsExactly("ods_t");
    assertThat(
            Stream.of(Nightly.FIRST, Nightly.SECOND, Nightly.THIRD)
                .map(
                    day ->
                        Ladle.run("cat", log.increment(day), "--format", "csv")
                            .succeeded()
                            .out()
                            .lines()
                            .skip(1)
                            .map(line -> line.substring(0, line.lastIndexOf(',')))
                            .sorted()
                            .toList()))
        .containsExactly(List.of("2,twice", "2,twice", "3,last"), List.of("4,next"), List.of());
    verify(log).succeeded();
    log.execute("UPDATE t SET name = 'other' WHERE id = 2 LIMIT 1");
    verify(log).exited(3);
  }

  @Test
  void aLateCommitReachesItsDayAndPurgedRowsStay() throws Exception {
    Nightly log = Nightly.of(root, LOG);
    try (Connection slow = log.db().connect();
        Statement statement = slow.createStatement()) {
      slow.setAutoCommit(false);
      statement.execute("INSERT INTO t VALUES (5, 'late', '2024-03-01 23:59:58')");
      append(log, Nightly.FIRST).succeeded();
      slow.commit();
    }
    assertThat(append(log, Nightly.SECOND).succeeded().err()).contains("[late-rows]");
    assertThat(Nightly.names(log.increment(Nightly.FIRST)))
        .containsExactly("2|twice", "2|twice", "3|last", "5|late");
    log.execute(
        "DELETE FROM t WHERE id IN (2, 4); INSERT INTO t VALUES (6, 'b', '2024-03-02 23:59:59'),"
            + " (7, 'c', '2024-03-02 23:59:59')");
    append(log, Nightly.THIRD).succeeded();
    assertThat(Nightly.names(log.increment(Nightly.SECOND)))
        .containsExactly("4|next", "6|b", "7|c");
    assertThat(Nightly.names(log.increment(Nightly.FIRST))).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-02 08:00, --audit=off",
    "2024-03-02 08:00, --keep-increments=9",
    "2020-01-01 08:00, --audit=off"
  })
  void aLateCommitReachesADayThatHasNoPartition(String oldest, String option) throws Exception {
    Nightly log =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, u DATETIME, KEY (u)); INSERT INTO t"
                + " VALUES (1, 'oldest', '"
                + oldest
                + "')");
    try (Connection slow = log.db().connect();
        Statement statement = slow.createStatement()) {
      slow.setAutoCommit(false);
      statement.execute("INSERT INTO t VALUES (2, 'late', '2024-03-01 23:59:58')");
      append(log, Nightly.SECOND, option).succeeded();
      slow.commit();
    }
    assertThat(log.increment(Nightly.FIRST)).doesNotExist();

    append(log, Nightly.THIRD, option).succeeded();
    assertThat(Nightly.names(log.increment(Nightly.FIRST))).containsExactly("2|late");
  }

  @Test
  void aLateRowIsFoundThoughAnotherWasPurged() throws Exception {
    Nightly log = Nightly.of(root, LOG);
    try (Connection slow = log.db().connect();
        Statement statement = slow.createStatement()) {
      slow.setAutoCommit(false);
      statement.execute(
          "SET timestamp = UNIX_TIMESTAMP('2024-03-01 23:59:58'); INSERT INTO t VALUES (5, 'late',"
              + " NOW())");
      append(log, Nightly.FIRST).succeeded();
      slow.commit();
    }
    log.execute("DELETE FROM t WHERE id = 3");
    append(log, Nightly.SECOND).succeeded();
    assertThat(Nightly.names(log.increment(Nightly.FIRST)))
        .containsExactly("2|twice", "2|twice", "3|last", "5|late");
  }

  @Test
  void aGrowingIdCutsTheDaysAndALateIdIsCaught() throws Exception {
    Nightly log =
        Nightly.of(
            root,
            "CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(9)); INSERT INTO t VALUES (1,"
                + " 'a'), (3, 'c')");
    List<Object> byId = List.of(log.command(), "--mode", "append", "--check-column", "id");
    Ladle.run(byId, "--dt", Nightly.FIRST).succeeded();
    log.execute("INSERT INTO t VALUES (2, 'late'), (4, 'd')");
    Ladle.run(byId, "--dt", Nightly.SECOND, "--verify").succeeded();
    assertThat(Nightly.names(log.increment(Nightly.FIRST))).containsExactly("1|a", "2|late", "3|c");
    assertThat(Nightly.names(log.increment(Nightly.SECOND))).containsExactly("4|d");
    log.execute("TRUNCATE t; INSERT INTO t VALUES (1, 'anew')");
    Ladle.run(byId, "--dt", Nightly.THIRD).refused("--full");
    Ladle.run(byId, "--dt", Nightly.THIRD, "--full").succeeded();
    assertThat(Nightly.names(log.increment(Nightly.THIRD))).containsExactly("1|anew");
  }

  @Test
  void rebuildFillsInPastDays() throws Exception {
    Nightly log = Nightly.of(root, LOG);
    append(log, Nightly.SECOND).succeeded();
    Ladle.run(
            "rebuild",
            log.db().login(),
            "--table",
            "t",
            "--warehouse-dir",
            root,
            "--mode",
            "append",
            "--check-column",
            "u",
            "--from",
            "2024-02-28",
            "--to",
            Nightly.FIRST)
        .succeeded();
    assertThat(
            Duck.query(
                "SELECT dt::VARCHAR, count(*) FROM '"
                    + root
                    + "/ods_t/*/*.parquet' GROUP BY 1 ORDER BY 1"))
        .containsExactly("2024-02-28|1", "2024-03-01|3", "2024-03-02|1");
    assertThat(Ladle.run("status", root).succeeded().out()).contains("t ", Nightly.SECOND);
  }

  @Test
  void anotherModeOrAnOptionOfMergesIsRefusedBeforeAnythingIsWritten() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(Nightly.FIRST).succeeded();
    List<String> before = table.files();
    append(table, Nightly.SECOND).refused("increments of a merge");
    append(table, Nightly.SECOND, "--history").misused("--history does not apply");
    assertThat(table.files()).isEqualTo(before);
  }

  private static final String LATE = "INSERT INTO t (id, u) VALUES (9, '2024-03-01 12:00')";

  private static List<String> lines(Nightly log) {
    return Ladle.run("cat", log.increment(Nightly.FIRST), "--format", "jsonl")
        .succeeded()
        .out()
        .lines()
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "--add-column=at=UUID();--add-column=at=UUID()",
        "--add-column=n=1;--add-column=n=2",
        "--mask=name=last4;--mask=name=null"
      })
  void aColumnThatReadsOtherwiseDoublesNoRow(String before, String after) throws Exception {
    Nightly log = Nightly.of(root, LOG);
    append(log, Nightly.FIRST, before).succeeded();
    log.execute(LATE + ";" + LATE + "; DELETE FROM t WHERE id = 3");
    append(log, Nightly.SECOND, after).succeeded();
    assertThat(Duck.rows(log.increment(Nightly.FIRST), "SELECT id FROM t ORDER BY id"))
        .containsExactly("2", "2", "3", "9", "9");
    log.execute(LATE);
    Ladle.run(
            "rebuild",
            log.command().subList(1, log.command().size()),
            "--check-column",
            "u",
            "--mode",
            "append",
            "--from",
            Nightly.FIRST,
            "--to",
            Nightly.FIRST,
            after)
        .succeeded();
    assertThat(Duck.rows(log.increment(Nightly.FIRST), "SELECT id FROM t ORDER BY id"))
        .containsExactly("2", "2", "3", "9", "9", "9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-parquetfile", "--as-orcfile", "--as-avrodatafile", "--as-textfile"})
  void aLateRowErasesNoColumnThatTheSourceHasDropped(String format) throws Exception {
    Nightly log = Nightly.of(root, LOG);
    append(log, Nightly.FIRST, format).succeeded();
    log.execute("ALTER TABLE t DROP COLUMN name");
    for (int late = 1; late <= 2; late++) {
      log.execute(LATE);
      append(log, Nightly.SECOND, "--lookback", "48h").succeeded();
      assertThat(lines(log))
          .hasSize(3 + late)
          .filteredOn(line -> line.matches(".*(twice|last).*"))
          .hasSize(3);
    }
  }
}

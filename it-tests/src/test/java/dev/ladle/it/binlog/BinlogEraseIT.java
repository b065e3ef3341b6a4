package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.Traces;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An erased person is in no stored byte, and the log does not bring them back. */
class BinlogEraseIT {
  /**
   * The person's rows are the first and the last by every column, so they are in each file's
   * bounds.
   */
  private static final String TABLE =
      "CREATE TABLE t (email VARCHAR(40) PRIMARY KEY, owner INT, name VARCHAR(40)); INSERT INTO t"
          + " VALUES ('AAA77@x.org', 77, 'zzz-first77'), ('bob@x.org', 1, 'bob'), ('cy@x.org', 2,"
          + " 'cy'), ('di@x.org', 3, 'di'), ('ed@x.org', 4, 'ed'), ('flo@x.org', 5, 'flo'),"
          + " ('gus@x.org', 6, 'gus'), ('zzz77@x.org', 77, 'AAA-gone77')";

  private static final String[] PERSONAL = {
    "77@x.org", "first77", "gone77", "second77", "third77", "brief77"
  };
  private static final String CELLS = "SELECT email, owner, name FROM t ORDER BY 1, 2, 3";

  @AutoClose private static Shop shop;
  @TempDir Path temporary;
  private Location root;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop();
  }

  private Ladle.Run run(String command, Object... options) {
    return Ladle.run(
        command,
        shop.db.login(),
        "--table",
        "t",
        "--warehouse-dir",
        root,
        "--json",
        List.of(options));
  }

  private LocalDate load(Disk disk, Object... options) throws Exception {
    root = disk.newDirectory(temporary);
    shop.db = TestDatabase.on(shop.server).execute(TABLE);
    LocalDate day = shop.midnight();
    run(
            "sync",
            List.of(options).contains("window") ? List.of() : List.of("--changes", "binlog"),
            "--person-column",
            "owner",
            List.of(options))
        .succeeded();
    return day;
  }

  private LocalDate night(Object... options) throws IOException {
    LocalDate day = shop.midnight();
    Shop.assertExact(run("sync", options), false);
    return day;
  }

  private List<String> stored(LocalDate day) throws Exception {
    Location table = root.child("dwd_t");
    return table.child("metadata").exists()
        ? PyIceberg.rows(table, day.toString(), CELLS)
        : Duck.rows(Disk.download(table.child("dt=" + day), temporary), CELLS);
  }

  private static List<String> others(List<String> rows) {
    return rows.stream().filter(row -> !row.contains("77")).toList();
  }

  private List<String> traces() throws Exception {
    return Traces.of(root, temporary, PERSONAL);
  }

  @ParameterizedTest
  @CsvSource({
    "LOCAL, hive, drop",
    "LOCAL, iceberg, keep",
    "HDFS, hive, mark",
    "HDFS, iceberg, drop",
    "S3, hive, keep",
    "S3, iceberg, mark"
  })
  void noByteIsLeftAndNoneComesBack(Disk disk, String format, String deletes) throws Exception {
    LocalDate first =
        load(
            disk,
            "--table-format",
            format,
            "--deletes",
            deletes,
            deletes.equals("keep") ? List.of() : List.of("--max-deleted", "100%"));
    shop.db.execute(
        "UPDATE t SET name = 'zzz-second77' WHERE email LIKE 'AAA%'; DELETE FROM t WHERE email IN"
            + " ('zzz77@x.org', 'flo@x.org')");
    LocalDate second = night();
    Map<LocalDate, List<String>> days =
        new TreeMap<>(Map.of(first, others(stored(first)), second, others(stored(second))));
    shop.db.execute(
        "UPDATE t SET name = CONCAT(name, '-third', owner) WHERE owner IN (1, 77); INSERT INTO t"
            + " VALUES ('new77@x.org', 77, 'brief77')");
    LocalDate monday = shop.midnight();
    shop.db.execute("DELETE FROM t WHERE owner = 77; UPDATE t SET name = 'late' WHERE owner = 2");
    assertThat(traces()).isNotEmpty();

    Ladle.Run erased = run("erase", "--person", 77).succeeded();

    assertThat(erased.out() + erased.err()).doesNotContain(PERSONAL);
    assertThat(erased.json().get("peopleFound").getAsInt()).isOne();
    assertThat(traces()).isEmpty();
    for (Map.Entry<LocalDate, List<String>> day : days.entrySet()) {
      assertThat(stored(day.getKey())).isEqualTo(day.getValue());
    }
    Shop.assertExact(run("sync"), false);
    assertThat(stored(monday))
        .contains("bob@x.org|1|bob-third1", "cy@x.org|2|cy")
        .hasSize(deletes.equals("drop") ? 5 : 6);
    days.put(monday, stored(monday));
    Shop.assertExact(run("sync", "--full"), true);
    LocalDate tuesday = night("--verify");
    assertThat(stored(tuesday)).contains("cy@x.org|2|late");
    Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", second).succeeded();
    for (Map.Entry<LocalDate, List<String>> day : days.entrySet()) {
      assertThat(stored(day.getKey())).isEqualTo(day.getValue());
    }
    run("verify", "--repair").succeeded();
    assertThat(traces()).isEmpty();
  }

  @Test
  void aValueThatOnlyTheLogHasLeadsToTheStoredVersions() throws Exception {
    LocalDate first = load(Disk.LOCAL, "--deletes", "keep");
    shop.db.execute(
        "UPDATE t SET name = 'second77' WHERE owner = 77; DELETE FROM t WHERE owner = 77");
    run("erase", "--where", "name = 'second77'").succeeded();
    assertThat(stored(night())).isEqualTo(stored(first)).hasSize(6);
    assertThat(traces()).isEmpty();
  }

  @Test
  void aRowIsFollowedThroughTheChangesOfItsKey() throws Exception {
    load(Disk.LOCAL, "--deletes", "mark", "--max-deleted", "100%");
    shop.db.execute(
        "UPDATE t SET email = 'a-new77@x.org' WHERE email LIKE 'AAA%'; UPDATE t SET email ="
            + " 'b-new77@x.org' WHERE email LIKE 'a-new%'; DELETE FROM t WHERE owner = 77");
    run("erase", "--where", "email IN ('b-new77@x.org', 'zzz77@x.org')").succeeded();
    night();
    assertThat(traces()).isEmpty();
  }

  @Test
  void aWiderFilterDoesNotBringBackWhatTheOldOneLeftOut() throws Exception {
    load(Disk.LOCAL, "--where", "owner < 50");
    shop.midnight();
    shop.db.execute("DELETE FROM t WHERE owner = 77");
    run("erase", "--person", 77).succeeded();
    run("sync", "--unset", "where", "--full").succeeded();
    assertThat(traces()).isEmpty();
  }

  @Test
  void anAnonymousStateAndALaterRowOfTheSameKeyArrive() throws Exception {
    load(Disk.LOCAL, "--deletes", "keep");
    shop.db.execute("UPDATE t SET name = 'second77' WHERE owner = 1");
    LocalDate monday = shop.midnight();
    shop.db.execute("UPDATE t SET name = NULL WHERE owner = 1; DELETE FROM t WHERE owner = 2");
    assertThat(run("erase", "--person", 1, "--person", 2).succeeded().out())
        .contains("\"inSource\":1");
    shop.db.execute("INSERT INTO t VALUES ('cy@x.org', 9, 'back')");
    run("sync").succeeded();
    assertThat(stored(monday)).noneMatch(row -> row.matches("(bob|cy).*"));
    assertThat(stored(night("--verify"))).contains("bob@x.org|1|NULL", "cy@x.org|9|back");
  }

  @Test
  void theLogOnBothSidesOfAnAlterIsSearched() throws Exception {
    load(Disk.LOCAL, "--deletes", "keep");
    shop.db.execute("UPDATE t SET name = 'second77' WHERE owner = 77");
    shop.midnight();
    shop.db.execute(
        "ALTER TABLE t ADD n INT FIRST; UPDATE t SET name = 'third77' WHERE owner = 77");
    shop.midnight();
    shop.db.execute("DELETE FROM t WHERE owner = 77");
    run("erase", "--person", 77).succeeded();
    assertThat(Shop.periods(run("sync")))
        .map(period -> period.get("fullRead").getAsBoolean())
        .containsExactly(false, false);
    assertThat(traces()).isEmpty();
  }

  @Test
  void aLogThatWasNotSearchedIsNotGoneBackThrough() throws Exception {
    load(Disk.LOCAL, "--changes", "window", "--max-deleted", "100%");
    shop.midnight();
    shop.db.execute("DELETE FROM t WHERE owner = 77");
    run("erase", "--person", 77).succeeded();
    assertThat(run("sync", "--changes", "binlog").succeeded().err())
        .contains("rows that have been erased", "[not-exact]");
    assertThat(traces()).isEmpty();
    shop.midnight();
    assertThat(Shop.periods(run("sync", "--verify"))).allMatch(Shop::isExact);
  }

  @Test
  void whatIsRememberedIsTheSameForAnyPerson() throws Exception {
    load(Disk.LOCAL);
    shop.db.execute("DELETE FROM t WHERE owner = 77");
    run("erase", "--person", 77).succeeded();
    Location records = root.child("dwd_t").child(".ladle-erased");
    assertThat(records.child(records.visibleEntries().get(0).name()).readText())
        .matches(
            "\\{\"at\":\"[^\"]+\",\"logs\":\\{\"\":\\{\"server\":\"[^\"]+\",\"since\":\"[^\"]+\",\"images\":\\{\"\\d+/\\w+\\.\\d+:\\d+\":\\[0,1]}}}}");
  }
}

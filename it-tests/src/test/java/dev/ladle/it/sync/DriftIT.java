package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static dev.ladle.testkit.Nightly.names;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DriftIT {
  private static final String COLUMNS =
      "SELECT column_name || ' ' || column_type FROM (DESCRIBE t)";

  @TempDir Path root;

  @Test
  void anAddedColumnGoesLastAndOldRowsGetTheirValues() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded()
            .execute(
                "ALTER TABLE t ADD tier INT NOT NULL DEFAULT 7 AFTER id; INSERT INTO t VALUES (4,"
                    + " 8, 'd', '2024-03-01 10:00')");
    assertThat(table.sync(SECOND).succeeded().err()).contains("column tier was added");

    for (Path partition :
        List.of(table.snapshot(FIRST), table.increment(FIRST), table.increment(SECOND))) {
      assertThat(Duck.rows(partition, COLUMNS))
          .containsExactly("id INTEGER", "name VARCHAR", "u TIMESTAMP", "tier INTEGER");
    }
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT tier FROM t ORDER BY id"))
        .containsExactly("7", "7", "7", "8");
    assertThat(names(table.increment(FIRST))).containsExactly("1|a", "2|b", "3|c", "4|d");
    assertThat(table.sync(THIRD).succeeded().err()).isEmpty();
  }

  @Test
  void anAddedColumnIsFilledEvenWhereOldValuesAreKept() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded("--rule", "*=keep")
            .execute("ALTER TABLE t ADD tier INT NOT NULL DEFAULT 7; UPDATE t SET name = 'x'");
    table.sync(FIRST, "--rule", "*=keep").succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT name, tier FROM t ORDER BY id"))
        .containsExactly("a|7", "b|7", "c|7");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP a; ALTER TABLE t RENAME COLUMN b TO a",
        "RENAME COLUMN a TO z; ALTER TABLE t ADD a TEXT AFTER z",
        "RENAME COLUMN a TO z; ALTER TABLE t ADD a TEXT AFTER u"
      })
  void aColumnThatMayHaveTakenAnothersNameIsReadAgain(String change) throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT PRIMARY KEY, u DATETIME, KEY (u), a TEXT, b TEXT); INSERT"
                    + " INTO t VALUES (1, '2024-02-01', 'old', 'next')")
            .loaded()
            .execute("ALTER TABLE t " + change);
    table.sync(FIRST, "--verify").succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT a FROM t"))
        .containsExactly(change.startsWith("DROP") ? "next" : "NULL");
  }

  @Test
  void aDroppedColumnGoesAndCanComeBack() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded()
            .execute(
                "ALTER TABLE t DROP name; UPDATE t SET u = '2024-03-01 10:00' WHERE id = 2; INSERT"
                    + " INTO t VALUES (4, '2024-03-01 10:00')");
    assertThat(table.sync(FIRST).succeeded().err()).contains("column name was dropped");
    for (Path partition : List.of(table.snapshot(FIRST), table.increment(FIRST))) {
      assertThat(Duck.rows(partition, COLUMNS)).containsExactly("id INTEGER", "u TIMESTAMP");
    }

    table
        .execute("ALTER TABLE t ADD name TINYTEXT; UPDATE t SET name = 'back'")
        .sync(SECOND)
        .succeeded();
    assertThat(table.names(SECOND)).containsExactly("1|back", "2|back", "3|back", "4|back");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          INT | 5 | BIGINT | 9000000000 | BIGINT | 5
          INT | 5 | INT UNSIGNED NOT NULL | 4000000000 | |
          DECIMAL(5,2) | 1.25 | DECIMAL(30,3) | 1.125 | DECIMAL(30,3) | 1.250
          DECIMAL(50,1) | 1.5 | DECIMAL(52,2) | 1.25 | VARCHAR | 1.50
          DECIMAL(50,2) | 1.25 | DECIMAL(50,1) | 1.5 | | 1.3
          FLOAT | 0.5 | DOUBLE | 0.1 | DOUBLE | 0.5
          VARCHAR(3) | abc | TEXT | abcd | VARCHAR | abc
          DATE | 2024-01-02 | DATETIME | 2024-01-02 03:04:05 | TIMESTAMP | 2024-01-02 00:00:00
          TIME | 01:02:03 | TIME(2) | 01:02:03.45 | VARCHAR | 01:02:03.00
          ENUM('a') | a | ENUM('a','b') | b | VARCHAR | a
          BIGINT | 5 | INT | 6 | |
          VARCHAR(9) | abc | VARCHAR(3) | abd | |
          INT | 5 | VARCHAR(9) | x | |
          DATETIME(3) | 2024-01-02 00:00:00 | DATETIME | 2024-01-03 00:00:00 | |
          """)
  void aWiderTypeIsFollowedAndAnyOtherStopsTheRun(
      String was, String oldValue, String now, String newValue, String stored, String shown)
      throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id INT PRIMARY KEY, v "
                    + was
                    + ", u DATETIME, KEY (u)); INSERT INTO t VALUES (1, '"
                    + oldValue
                    + "', '2024-02-01')")
            .loaded();
    table.execute(
        "ALTER TABLE t MODIFY v "
            + now
            + "; INSERT INTO t VALUES (2, '"
            + newValue
            + "', '2024-03-01 10:00')");
    if (stored == null) {
      table.sync(FIRST).refused("column v changed from", "--full");
      table.sync(FIRST, "--full").succeeded();
    } else {
      table.sync(FIRST).succeeded();
      assertThat(Duck.rows(table.snapshot(FIRST), COLUMNS)).contains("v " + stored);
    }
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT v::VARCHAR FROM t ORDER BY id"))
        .containsExactly(requireNonNullElse(shown, oldValue), newValue);
  }

  @Test
  void aChangedKeyStopsTheRun() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded()
            .execute("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, name)");
    table.sync(FIRST).refused("the key was 'id'", "--full");
  }

  @ParameterizedTest
  @CsvSource({"BINARY(2), BINARY(3)", "TIME, TIME(3)"})
  void aKeyWhoseValuesArePaddedAnewStopsTheRun(String was, String now) throws Exception {
    Nightly table =
        Nightly.of(
                root,
                "CREATE TABLE t (id "
                    + was
                    + " PRIMARY KEY, u DATETIME, KEY (u)); INSERT INTO t VALUES ('12',"
                    + " '2024-02-01')")
            .loaded()
            .execute("ALTER TABLE t MODIFY id " + now);
    table.sync(FIRST).refused("column id changed", "--full");
    table.sync(FIRST, "--full", "--allow-discard").succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST))).hasSize(1);
  }

  @Test
  void failStopsOnAnyChange() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table.sync(FIRST, "--on-schema-change", "fail").succeeded();
    table
        .execute("ALTER TABLE t MODIFY name VARCHAR(30)")
        .sync(SECOND, "--on-schema-change", "fail")
        .refused("varchar(30)", "evolve");
    assertThat(table.snapshot(SECOND)).doesNotExist();
  }

  @Test
  void rowsThatAnEarlierDeleteWhenLeftOutComeBack() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded("--delete-when", "id = 1");
    assertThat(table.sync(FIRST, "--delete-when", "id = 1").succeeded().err()).isEmpty();
    assertThat(table.sync(SECOND, "--delete-when", "id = 2").succeeded().err())
        .contains("read again");
    assertThat(table.names(SECOND)).containsExactly("1|a", "3|c");
  }

  @Test
  void aTablesOwnDeletedDtTakesNoMarks() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute("ALTER TABLE t ADD deleted_dt DATE");
    table.sync(EVE, "--deletes", "mark").refused("own column deleted_dt", "--mark");
    table.loaded("--deletes", "mark", "--mark", "gone=Y");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t MODIFY twice INT AS (id * 3)",
        "ALTER TABLE t ADD next VARCHAR(20); UPDATE t SET next = 'new'; ALTER TABLE t DROP name;"
            + " ALTER TABLE t RENAME COLUMN next TO name",
        "ALTER TABLE t ADD next VARCHAR(20) AFTER name; UPDATE t SET next = 'new'; ALTER TABLE t"
            + " DROP name; ALTER TABLE t RENAME COLUMN next TO name",
        "ALTER TABLE t DROP name, ADD name VARCHAR(20) DEFAULT 'new' AFTER id, ALGORITHM = COPY",
        "CREATE TABLE next LIKE t; INSERT INTO next (id, name, u) SELECT id, 'new', u FROM t;"
            + " RENAME TABLE t TO old, next TO t",
        "TRUNCATE t; INSERT INTO t (id, name, u) VALUES (1, 'x', '2024-01-01'), (2, 'y',"
            + " '2024-01-01'), (3, 'z', '2024-01-01')"
      })
  void aChangeOfEveryRowThatOnlyTheCatalogShowsIsFollowed(String change) throws Exception {
    String query = "SELECT id, name, twice FROM t ORDER BY id";
    Nightly table =
        Nightly.ofThreeRows(root).execute("ALTER TABLE t ADD twice INT AS (id * 2)").loaded();

    assertThat(table.execute(change).sync(FIRST).succeeded().err()).contains("read again");

    assertThat(Duck.rows(table.snapshot(FIRST), query)).isEqualTo(table.db().rows(query));
    assertThat(table.sync(SECOND).succeeded().err()).isEmpty();
  }

  @Test
  void aNewIndexCostsNoReload() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded()
            .execute("ALTER TABLE t ADD KEY (name); ALTER TABLE t COMMENT 'Names'");

    assertThat(table.sync(FIRST).succeeded().err()).isEmpty();
  }

  @Test
  void textKeepsADroppedColumnsPlaceAndNoneOfItsValues() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root).loaded("--as-textfile").execute("ALTER TABLE t DROP name");
    table.sync(FIRST).succeeded();
    assertThat(Ladle.run("cat", table.snapshot(FIRST), "--format", "csv").out().lines())
        .hasSize(4)
        .allMatch(line -> line.matches("id,name,u|\\d,,.*"));
  }

  @Test
  void aColumnThatMayHaveBeenRenamedStaysForKeptRows() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded(Nightly.KEEP)
            .execute("DELETE FROM t WHERE id = 2; ALTER TABLE t CHANGE name title VARCHAR(20)");
    assertThat(table.sync(FIRST).succeeded().err()).contains("name was dropped, and stays");
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT id, name, title FROM t"))
        .containsExactly("1|NULL|a", "2|b|NULL", "3|NULL|c");
  }

  @ParameterizedTest
  @CsvSource({"--deletes=drop", "--deletes=mark", "--history", "--table-format=iceberg"})
  void anAddedColumnReadsOnlyItselfAndTheKey(String option) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root)
            .loaded(option, "--audit=off")
            .execute(
                "ALTER TABLE t ADD tier INT; UPDATE t SET tier = 5, name = 'unstamped', u = u WHERE"
                    + " id = 1");
    table.sync(FIRST).succeeded();
    assertThat(Duck.rows(table.increment(FIRST), "SELECT id, name, tier FROM t"))
        .containsExactly("1|a|5");
  }

  @Test
  void narrowingTheColumnsIsNotCalledADrop() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();

    assertThat(table.sync(FIRST, "--columns", "id,u").succeeded().err())
        .contains("--columns now leaves out name")
        .doesNotContain("dropped");
  }
}

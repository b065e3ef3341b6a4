package dev.ladle.it.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Text stays text on its way to a spreadsheet and back. */
class SpreadsheetIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT PRIMARY KEY, `=name` TEXT, price DECIMAL(5, 2), at DATETIME)";
  private static final List<String> TEXTS =
      List.of("=1+1", "+49 30", "-x", "@SUM(A1)", "\t=1", "  =1", "'=1", "''=1", "'quoted", "a;=1");
  @TempDir Path root;

  @Test
  void aFormulaIsMarkedAndReadsBackUnchanged() throws Exception {
    TestDatabase db =
        TestDatabase.create()
            .execute(
                TABLE
                    + "; CREATE TABLE back LIKE t; INSERT INTO t VALUES "
                    + IntStream.range(0, TEXTS.size())
                        .mapToObj(
                            i ->
                                "(-"
                                    + i
                                    + ", '"
                                    + TEXTS.get(i).replace("'", "''")
                                    + "', -1.5, '2024-03-01 10:00')")
                        .collect(joining(", ")));
    Path rows = root.resolve("rows");
    Path none = root.resolve("none");
    Ladle.run("import", db.login(), "--table", "t", "--as-parquetfile", "--target-dir", rows)
        .succeeded();
    Ladle.run("import", db.login(), "--table", "back", "--as-parquetfile", "--target-dir", none)
        .succeeded();
    Path csv =
        Files.writeString(
            root.resolve("rows.csv"), Ladle.run("cat", rows, "--format", "csv").succeeded().out());
    Ladle.run("diff", none, rows, "--merge-key", "id", "--output", root.resolve("diff.csv"))
        .exited(3);
    for (Path file : List.of(csv, root.resolve("diff.csv"))) {
      assertThat(
              Duck.query(
                  "SELECT UNNEST([*COLUMNS(*)]) FROM read_csv('"
                      + file
                      + "', header = false, all_varchar = true, delim = ',', quote = '\"')"))
          .contains("'=1+1", "'=name", "-1.50", "'quoted")
          .noneMatch(cell -> cell.matches("\\s*([=+@]|-\\D).*"));
    }
    Ladle.run(
            "merge",
            "--new-data",
            csv,
            "--csv",
            "--onto",
            none,
            "--merge-key",
            "id",
            "--target-dir",
            root.resolve("merged"))
        .succeeded();
    assertThat(Duck.rows(root.resolve("merged"))).isEqualTo(Duck.rows(rows));
    Ladle.run("export", db.login(), "--table", "back", "--export-dir", csv, "--csv").succeeded();
    assertThat(db.rows("SELECT * FROM back")).isEqualTo(db.rows("SELECT * FROM t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {",", ";", "\t"})
  void theHeaderShowsTheSeparator(String separator) throws Exception {
    TestDatabase db =
        TestDatabase.create()
            .execute("CREATE TABLE t (id INT PRIMARY KEY, name TEXT, n INT DEFAULT 7)");
    Path csv =
        Files.writeString(
            root.resolve("rows.csv"),
            "\uFEFF\"Name\"|id\r\n\"Lee, Ann; Dr\"|1\r\n|2\r\n".replace("|", separator));
    Ladle.run(
            "import",
            db.login(),
            "--table",
            "t",
            "--as-parquetfile",
            "--target-dir",
            root.resolve("none"))
        .succeeded();
    Ladle.run(
            "merge",
            "--new-data",
            csv,
            "--csv",
            "--onto",
            root.resolve("none"),
            "--merge-key",
            "id",
            "--target-dir",
            root.resolve("merged"))
        .succeeded();
    assertThat(Nightly.names(root.resolve("merged"))).containsExactly("1|Lee, Ann; Dr", "2|NULL");
    Ladle.run("export", db.login(), "--table", "t", "--export-dir", csv, "--csv").succeeded();
    assertThat(db.rows("SELECT * FROM t")).containsExactly("1|Lee, Ann; Dr|7", "2|NULL|7");
  }

  @Test
  void aBadLineIsNamedAndNothingIsExported() throws Exception {
    TestDatabase db =
        TestDatabase.create().execute("CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(3))");
    Ladle.run(
            "export",
            db.login(),
            "--table",
            "t",
            "--csv",
            "--export-dir",
            Files.writeString(root.resolve("a.csv"), "id,name\n1,a\n1.23457E+11,b\n"))
        .refused("a.csv, line 3", "shortens");
    Ladle.run(
            "export",
            db.login(),
            "--table",
            "t",
            "--csv",
            "--export-dir",
            Files.writeString(root.resolve("b.csv"), "id,name\n\n1,a\n2,long\n"))
        .refused("b.csv, line 4");
    assertThat(db.rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void aLineWithNoValueIsNeverDroppedIfItCouldBeARow() throws Exception {
    TestDatabase db =
        TestDatabase.create()
            .execute("CREATE TABLE t (a TEXT, b TEXT); CREATE TABLE k (a INT NOT NULL, b TEXT)");
    List<Object> export =
        List.of("export", db.login(), "--csv", "--export-dir", root.resolve("a.csv"), "--table");
    Files.writeString(root.resolve("a.csv"), "a,b\n1,x\n,\n");

    Ladle.run(export, "t").refused("line 3", "row of NULLs");
    Ladle.run(export, "k").succeeded();
    Files.writeString(root.resolve("a.csv"), "a,b\n\"\",\"\"\n\n");
    Ladle.run(export, "t").succeeded();
    assertThat(db.rows("SELECT LENGTH(a), LENGTH(b) FROM t")).containsExactly("0|0");
    assertThat(db.rows("SELECT * FROM k")).containsExactly("1|x");
  }
}

package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.Invocation;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatIT {
  private static final String ROWS =
      """
      FROM (VALUES (1, 'a,"b"' || chr(10) || 'c', 1.50, 'NaN'::DOUBLE, true, TIMESTAMP '2024-02-29 01:02:03', '\\x00\\xff'::BLOB),
        (20, '', NULL, 0.5, NULL, TIMESTAMP '1969-12-31 23:59:59.25', NULL),
        (3, '北京', -10.00, NULL, false, NULL, NULL)) v(id, name, price, ratio, ok, seen, raw)
      """;

  @TempDir Path directory;

  private Path write(String query, String name) throws IOException, SQLException {
    try (Tables duck = new Tables()) {
      return duck.write(query, directory.resolve(name));
    }
  }

  @Test
  void showsATable() throws IOException, SQLException {
    assertThat(Ladle.run("cat", write("SELECT id, name, price " + ROWS, "rows")).succeeded().out())
        .isEqualTo(
            """
            id  name       price
            --  --------  ------
             1  a,"b"\\nc    1.50
            20              NULL
             3  北京      -10.00
            """);
  }

  @Test
  void showsJsonLinesUpToALimit() throws IOException, SQLException {
    assertThat(
            Ladle.run("cat", write(ROWS, "rows"), "--format", "jsonl", "--limit", 2)
                .succeeded()
                .out())
        .isEqualTo(
            """
            {"id":1,"name":"a,\\"b\\"\\nc","price":1.50,"ratio":"NaN","ok":true,"seen":"2024-02-29 01:02:03","raw":"00 ff"}
            {"id":20,"name":"","price":null,"ratio":0.5,"ok":null,"seen":"1969-12-31 23:59:59.25","raw":null}
            """);
  }

  @Test
  void itsCsvMergesBackAsTheSameRows() throws IOException, SQLException {
    Path rows = write(ROWS, "rows");
    Path csv =
        Files.writeString(
            directory.resolve("rows.csv"),
            Ladle.run("cat", rows, "--format", "csv").succeeded().out());
    Ladle.run(
            "merge",
            "--csv",
            "--new-data",
            csv,
            "--onto",
            write(ROWS + " LIMIT 0", "none"),
            "--target-dir",
            directory.resolve("out"),
            "--merge-key",
            "id")
        .succeeded();
    assertThat(Duck.rows(directory.resolve("out"))).hasSize(3).isEqualTo(Duck.rows(rows));
  }

  @Test
  void stopsReadingOnceNobodyListens() throws IOException {
    // The last line would be an error, were it ever reached.
    Path text = Files.writeString(directory.resolve("part-m-00000"), "1\n".repeat(100_000) + "x\n");
    List<String> command = List.of("cat", text.toString(), "--schema", "id int");
    Ladle.run(command).refused("line 100001");

    PrintWriter closed = new PrintWriter(Writer.nullWriter());
    closed.close();
    StringWriter errors = new StringWriter();
    assertThat(new Invocation(Map.of(), closed, new PrintWriter(errors)).run(command)).isEqualTo(1);
    assertThat(errors.toString()).isEmpty();
  }
}

package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Input beyond a limit is refused by file and line, in a heap that it would not fit into. */
class LimitsIT {
  private static final int HUGE = 40 << 20;

  @TempDir Path root;

  private static Ladle.Run inSmallHeap(Object... arguments) throws IOException {
    Ladle.Run run = Ladle.start(Map.of("LADLE_OPTS", "-Xmx64m"), arguments).finish();
    assertThat(run.err()).doesNotContain("out of memory").hasSizeLessThan(2000);
    return run;
  }

  private Path write(String name, String start, String repeated) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    return Files.writeString(
        root.resolve(name),
        start.translateEscapes() + repeated.translateEscapes().repeat(HUGE / repeated.length()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id,name\\n1,a\\n2,  | x       | 3
          id,name\\n1,"open | 2,b\\n   | 2
          id,               | name,   | 1
          id,name\\n1        | ,       | 2
          """)
  void inCsv(String start, String repeated, int line) throws Exception {
    Path old;
    try (Tables duck = new Tables()) {
      old = duck.write("SELECT 1 AS id, 'a' AS name", root.resolve("old"));
    }

    inSmallHeap(
            "merge",
            "--csv",
            "--new-data",
            write("fix.csv", start, repeated),
            "--onto",
            old,
            "--merge-key",
            "id",
            "--target-dir",
            root.resolve("out"))
        .refused("fix.csv, line " + line, "limit of");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1,a\\n2,  | x     | 2
          1,"open  | 2,b\\n | 1
          """)
  void inText(String start, String repeated, int line) throws Exception {
    Path text = write("text/part-0", start, repeated).getParent();
    TestDatabase database = TestDatabase.create().execute("CREATE TABLE t (id INT, name LONGTEXT)");
    List<String> quoted = List.of("--input-optionally-enclosed-by", "\"");

    inSmallHeap(
            "merge",
            "--new-data",
            text,
            quoted,
            "--schema",
            "id int, name string",
            "--merge-key",
            "id",
            "--target-dir",
            root.resolve("out"))
        .refused("part-0, line " + line, "limit of");
    inSmallHeap("export", database.login(), "--table", "t", "--export-dir", text, quoted)
        .refused("part-0, line " + line, "limit of");
  }

  @Test
  void inAManifest() throws Exception {
    inSmallHeap(
            "cat",
            write("day/_ladle.json", "{\"formatVersion\": 1, \"files\": [", "{},").getParent())
        .refused("_ladle.json", "limit of");
  }
}

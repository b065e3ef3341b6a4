package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damage to one day's files must not pass into the next. */
class DamagedFilesIT {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"--as-avrodatafile, bbbb", "--as-textfile, bbbb", "--as-parquetfile, parquet-mr"})
  void oneFlippedBitStopsTheNight(String format, String text) throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root).execute("UPDATE t SET name = 'bbbb' WHERE id = 2").loaded(format);
    table.sync(FIRST).succeeded();
    Path file;
    try (Stream<Path> files = Files.list(table.snapshot(FIRST))) {
      file =
          files
              .filter(path -> path.getFileName().toString().startsWith("part"))
              .findFirst()
              .orElseThrow();
    }
    byte[] bytes = Files.readAllBytes(file);
    bytes[new String(bytes, ISO_8859_1).lastIndexOf(text)] ^= 1;
    Files.write(file, bytes);
    table.sync(SECOND).refused(file.toString(), "is damaged");
    assertThat(table.snapshot(SECOND)).doesNotExist();
  }

  @Test
  void anEditOfAnIncrementKeepsItsDeletedKeys() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    table
        .execute(
            "DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (4, 'd', '2024-03-01'), (5, 'e',"
                + " '2024-03-01')")
        .sync(FIRST, "--deletes", "drop")
        .succeeded();
    Ladle.run("delete", table.increment(FIRST), "--where", "id = 4").succeeded();
    Ladle.run("rebuild", "--table", "t", "--warehouse-dir", root, "--from", FIRST).succeeded();
    assertThat(table.names(FIRST)).containsExactly("2|b", "3|c", "5|e");
  }
}

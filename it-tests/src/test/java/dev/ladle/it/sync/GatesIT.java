package dev.ladle.it.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A failed gate publishes nothing and loses nothing. */
class GatesIT {
  @TempDir Path root;

  private void assertStopped(Nightly table, List<Object> gate, String... words) throws IOException {
    List<String> before = table.files();
    assertThat(table.sync(Nightly.FIRST, gate).exited(3).err()).contains(words);
    assertThat(table.files()).isEqualTo(before);
  }

  private Nightly loaded() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    Files.createDirectories(root.resolve("ods_t"));
    return table;
  }

  @Test
  void anAssertionSeesOnlyTheRowsThatChanged() throws Exception {
    Nightly table =
        loaded()
            .execute(
                "UPDATE t SET name = '', u = '2024-03-01' WHERE id = 2; INSERT INTO t VALUES (4,"
                    + " 'd', '2024-03-01')");
    List<Object> gate = List.of("--assert", "name <> 'a'", "--assert", "name <> ''");
    assertStopped(table, gate, "is false for 1 row", "id=2");
    assertThat(Ladle.run("status", root).out()).contains("failed", "--assert");
    table.execute("UPDATE t SET name = 'B' WHERE id = 2").sync(Nightly.FIRST, gate).succeeded();
    assertThat(table.names(Nightly.FIRST)).containsExactly("1|a", "2|B", "3|c", "4|d");
    assertThat(Ladle.run("status", root).out()).doesNotContain("failed");
  }

  @Test
  void tooManyChangesWaitForConsent() throws Exception {
    Nightly table = loaded().execute("UPDATE t SET name = 'x', u = '2024-03-01' WHERE id > 1");
    assertStopped(table, List.of("--max-changed", "50%"), "2 of 3 rows", "id=3", "--max-changed 2");
    table.sync(Nightly.FIRST, "--max-changed", "2").succeeded();
    assertThat(table.names(Nightly.FIRST)).containsExactly("1|a", "2|x", "3|x");
  }

  @Test
  void verifyFirstFindsAChangeWithoutAStamp() throws Exception {
    Nightly table = loaded().execute("UPDATE t SET name = 'x' WHERE id = 3");
    assertStopped(
        table, List.of("--verify-first", "--audit=off"), "1 row unlike the source", "id=3");
    table.sync(Nightly.FIRST, "--verify-first", "--full").succeeded();
    assertThat(Ladle.run("status", root).out()).contains("equal");
  }

  @ParameterizedTest
  @CsvSource({"merge, dwd_t", "append, ods_t", "replace, dwd_t"})
  void aFirstLoadIsGatedInEveryMode(String mode, String directory) throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    List<Object> command =
        List.of(
            table.command(),
            "--mode",
            mode,
            "--dt",
            "2024-02-03",
            mode.equals("replace") ? List.of() : List.of("--check-column", "u"),
            "--assert");
    Ladle.run(command, "nosuch > 0").refused("--assert", "nosuch");
    Ladle.run(command, "id < 3").exited(3);
    assertThat(root.resolve(directory + "/dt=2024-02-03")).doesNotExist();
    Ladle.run(command, "id < 4", "--verify-first").succeeded();
    assertThat(Nightly.names(root.resolve(directory + "/dt=2024-02-03"))).contains("3|c");
  }
}

package dev.ladle.it.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots are made again from what is stored. */
class RebuildIT {
  private static final List<String> DAYS = List.of(Nightly.FIRST, Nightly.SECOND, Nightly.THIRD);
  @TempDir Path root;

  private Nightly threeNights(Object... options) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded(options);
    table
        .execute("UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2")
        .sync(Nightly.FIRST, options)
        .succeeded();
    table
        .execute("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (4, 'd', '2024-03-02 10:00')")
        .sync(Nightly.SECOND, options)
        .succeeded();
    table
        .execute("INSERT INTO t VALUES (1, 'a', '2024-02-01'); DELETE FROM t WHERE id = 3")
        .sync(Nightly.THIRD, options)
        .succeeded();
    return table;
  }

  private Ladle.Run rebuild(String from, Object... more) {
    return Ladle.run(
        "rebuild", "--table", "t", "--warehouse-dir", root, "--from", from, List.of(more));
  }

  private static List<List<String>> rows(Nightly table) {
    return DAYS.stream()
        .map(
            day ->
                Ladle.run("cat", table.snapshot(day), "--format", "csv")
                    .succeeded()
                    .out()
                    .lines()
                    .sorted()
                    .toList())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--deletes keep",
        "--deletes drop",
        "--deletes mark",
        "--deletes drop --as-orcfile",
        "--deletes drop --as-textfile",
        "--history",
        "--deletes drop --mask name=last4 --rename-column id=k"
      })
  void theRowsAreThoseOfTheFirstTime(String options) throws Exception {
    Nightly table = threeNights((Object[]) options.split(" "));
    List<List<String>> first = rows(table);
    Programs.delete(table.snapshot(Nightly.FIRST));
    Programs.delete(table.snapshot(Nightly.THIRD));
    rebuild(Nightly.FIRST).succeeded();
    assertThat(rows(table)).isEqualTo(first);
    table.sync("2024-03-04", List.of(options.split(" ")), "--verify").succeeded();
  }

  @Test
  void aMissingIncrementChangesNothing() throws Exception {
    Nightly table = threeNights("--deletes", "drop");
    Programs.delete(table.increment(Nightly.SECOND));
    List<String> before = table.files();
    rebuild(Nightly.FIRST).refused("Cannot rebuild " + Nightly.SECOND, "Nothing was changed");
    rebuild(Nightly.EVE).refused("no increment");
    rebuild(Nightly.THIRD, "--dry-run").succeeded();
    assertThat(table.files()).isEqualTo(before);
  }

  @Test
  void aCorrectionIsCarriedForwardButNeverLostUnasked() throws Exception {
    Nightly table = threeNights("--deletes", "drop");
    Ladle.run(
            "update", table.snapshot(Nightly.FIRST), "--set", "name = 'fixed'", "--where", "id = 2")
        .succeeded();
    rebuild(Nightly.FIRST).refused("edited", "--allow-discard");
    rebuild(Nightly.SECOND).succeeded();
    assertThat(table.names(Nightly.THIRD)).containsExactly("1|a", "2|fixed", "4|d");
  }
}

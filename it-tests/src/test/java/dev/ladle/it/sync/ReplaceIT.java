package dev.ladle.it.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A small table is read whole each night and stored once. */
class ReplaceIT {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"--as-parquetfile", "--as-orcfile", "--as-avrodatafile", "--as-textfile"})
  void aKeylessTableLosesItsDeletedRowsAndIsVerifiedByContent(String format) throws Exception {
    Nightly table =
        Nightly.of(
            root,
            "CREATE TABLE t (id INT, name VARCHAR(9)); INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2,"
                + " 'b'), (3, NULL)");
    List<Object> replace =
        List.of(table.command(), "--mode", "replace", format, "--verify", "--dt");
    Ladle.run(replace, Nightly.FIRST).succeeded();
    table.execute("DELETE FROM t WHERE id = 2");
    Ladle.run(replace, Nightly.THIRD).succeeded();
    assertThat(table.list("")).containsExactly("dwd_t");
    assertThat(Ladle.run("cat", table.snapshot(Nightly.THIRD), "--format", "csv").out().lines())
        .containsExactly("id,name", "1,a", "1,a", "3,");
    table.execute("UPDATE t SET id = 3, name = NULL WHERE id = 1 LIMIT 1");
    Ladle.run("verify", table.db().login(), "--table", "t", "--warehouse-dir", root).exited(3);
  }

  @Test
  void aLimitOnDeletesStopsAnEmptiedTable() throws Exception {
    Nightly table =
        Nightly.of(
            root, "CREATE TABLE t (id INT); INSERT INTO t SELECT n FROM " + Tables.numbers(2000));
    List<Object> replace = List.of(table.command(), "--mode", "replace", "--dt");
    Ladle.run(replace, Nightly.FIRST).succeeded();
    table.execute("DELETE FROM t");
    Ladle.run(replace, Nightly.SECOND, "--max-deleted", "20%").refused("--max-deleted");
    assertThat(table.snapshot(Nightly.SECOND)).doesNotExist();
  }
}

package dev.ladle.it.warehouse;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.names;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigIT {
  @TempDir Path root;

  private Nightly table;

  @BeforeEach
  void createTables() throws Exception {
    table =
        Nightly.ofThreeRows(root.resolve("warehouse"))
            .execute("CREATE TABLE other LIKE t; INSERT INTO other SELECT * FROM t");
  }

  private Path config(String tables) throws IOException {
    return Files.writeString(
        root.resolve("nightly.yaml"),
        "connect: "
            + table.db().url()
            + "\nusername: ${DB_USER}\nwarehouse-dir: "
            + table.root()
            + "\ncheck-column: u\n"
            + tables);
  }

  private Ladle.Run run(String command, Path config, Object... options) {
    return Ladle.runWith(Map.of("DB_USER", "root"), command, "--config", config, List.of(options));
  }

  @Test
  void entriesOverrideDefaultsAndAFailingTableStopsNoOther() throws Exception {
    Path config =
        config(
            """
            where: id < 3
            tables:
              - table: absent
              - table: t
                where:
                columns: [id, name]
                check-column:
                rule: {name: keep}
              - other
            """);
    Ladle.Run run = run("sync", config, "--dt", EVE).exited(1);
    assertThat(run.out()).contains("3 tables: 2 succeeded, 1 failed (absent)");
    assertThat(run.err()).contains("Error: absent: ");
    assertThat(Duck.rows(table.snapshot(EVE))).containsExactly("1|a", "2|b", "3|c");
    assertThat(names(table.root().resolve("dwd_other/dt=" + EVE))).containsExactly("1|a", "2|b");

    table.execute("UPDATE t SET name = 'x'");
    JsonObject json =
        run("sync", config, "--dt", FIRST, "--only", "t", "--json").succeeded().json();
    assertThat(json.getAsJsonArray("tables")).hasSize(1);
    assertThat(table.names(FIRST)).containsExactly("1|a", "2|b", "3|c");
    assertThat(table.list("dwd_other")).hasSize(1);
    run("sync", config, "--only", "othre").exited(2).misused("nearest is other");
    assertThat(Ladle.run("status", "--config", config).exited(1).out())
        .containsPattern("absent +missing")
        .containsPattern("t +ok +" + FIRST);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          check-colum: u | unknown key 'check-colum'. The nearest valid key is check-column
          check_column: u | The nearest valid key is check-column
          deletes: dorp | See 'ladle sync --help'
          lookback: 10 | such as 30s
          verify: maybe | true or false
          where: [a, b] | one value
          where: ${UNSET} | no variable UNSET
          dry-run: true | top level
          table: t | stands twice
          password: a: hunter2 | not valid YAML
          """)
  void aMistakeIsNamedWithItsLineBeforeAnythingRuns(String line, String words) throws Exception {
    Ladle.Run run =
        run("sync", config("tables:\n  - table: t\n  - table: other\n    " + line + "\n"))
            .exited(2)
            .misused("line 8", words);
    assertThat(run.err()).doesNotContain("hunter2");
    assertThat(table.root()).doesNotExist();
  }

  @Test
  void anEntrysFormatReplacesTheDefault() throws Exception {
    Path config = config("as-textfile: true\ntables:\n  - table: t\n    as-parquetfile: true\n");
    run("sync", config, "--dt", EVE).succeeded();
    assertThat(table.names(EVE)).hasSize(3);
  }

  @Test
  void aPasswordMayLookLikeAnOption() throws Exception {
    table.execute(
        "CREATE USER dashed@'%' IDENTIFIED BY '-mHunter2'; GRANT SELECT ON * TO dashed@'%'");
    Path config = config("password: -mHunter2\ntables: [t]\n");
    Ladle.runWith(Map.of("DB_USER", "dashed"), "sync", "--config", config).succeeded();
  }

  @Test
  void optionsThatContradictAreFoundBeforeAnythingRuns() throws Exception {
    run("sync", config("tables:\n  - t\n  - table: other\n    keep-monthly: yes\n"))
        .exited(2)
        .misused("line 7", "--keep-snapshots");
    for (String line :
        List.of("compression-codec: snapy", "dt-format: yyyyMM", "shard-tables: t(")) {
      run("sync", config("tables:\n  - t\n  - table: other\n    " + line + "\n"))
          .exited(2)
          .misused("line 7", line.replaceFirst(".*: ", ""));
    }
    run("sync", config("tables: [t, t]\n")).exited(2).misused("Two entries");
    run("sync", config("tables: " + "[".repeat(100_000))).exited(2).misused("limit of 8 levels");
    run("sync", config("#".repeat(3 << 20))).exited(2).misused("limit of 2 MiB");
    assertThat(table.root()).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aFileAsWindowsSavesItReadsTheSame(String encoding) throws Exception {
    Path config = config("tables:  \n\n- table: t  # ours\n  where: name <> 'é'\n");
    Files.writeString(
        config,
        "\uFEFF" + Files.readString(config).replace("\n", "\r\n"),
        Charset.forName(encoding));
    assertThat(run("sync", config, "--dry-run").succeeded().out()).contains("(name <> 'é')");
  }

  @Test
  void initWritesAFileThatRuns() throws Exception {
    table.execute(
        """
        DROP TABLE t, other;
        CREATE TABLE stamped (id INT PRIMARY KEY, credit_date DATE, at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, KEY (at));
        CREATE TABLE `odd: name` (id INT PRIMARY KEY, created_at DATETIME, updated_by INT, updated_at DATETIME);
        CREATE TABLE epoch (id INT PRIMARY KEY, update_time BIGINT NOT NULL, KEY (update_time));
        INSERT INTO epoch VALUES (1, 1700000000000);
        CREATE TABLE born (id INT PRIMARY KEY, created_at DATETIME);
        CREATE TABLE keyless (a INT);
        CREATE USER starter@'%' IDENTIFIED BY 'hunter2';
        GRANT SELECT ON * TO starter@'%'
        """);
    Path config = root.resolve("new.yaml");
    List<Object> init =
        List.of(
            "init",
            "--connect",
            table.db().url() + "?password=hunter2",
            "--username",
            "starter",
            "--warehouse-dir",
            table.root(),
            "--output",
            config);
    Ladle.run(init).succeeded();
    assertThat(config)
        .content()
        .doesNotContain("hunter2")
        .contains(
            "  - table: born\n    changes: whole",
            "About 1 row",
            "Key: id",
            "the table is small",
            "No key",
            "  - table: keyless\n    mode: replace");

    Ladle.Run night =
        Ladle.runWith(Map.of("LADLE_PASSWORD", "hunter2"), "sync", "--config", config).succeeded();
    assertThat(night.err()).containsOnlyOnce("GRANT PROCESS");
    assertThat(table.list(""))
        .containsExactly(
            "dwd_born", "dwd_epoch", "dwd_keyless", "dwd_odd_ name_ec804ca0", "dwd_stamped");
    Ladle.run(init).refused("exists already");
  }

  @Test
  void initCopesWithSlashesWorkingCopiesAndUnindexedColumns() throws Exception {
    table.execute(
        """
        DROP TABLE t, other;
        CREATE TABLE orders (id INT PRIMARY KEY, created_at DATETIME, updated_at DATETIME, KEY (updated_at));
        CREATE TABLE `in/out` LIKE orders;
        CREATE TABLE _orders_gho LIKE orders;
        CREATE TABLE _orders_new LIKE orders;
        CREATE TABLE _notes LIKE orders
        """);
    Path config = root.resolve("new.yaml");
    Ladle.run("init", table.db().login(), "--warehouse-dir", table.root(), "--output", config)
        .succeeded();

    Ladle.Run night = Ladle.run("sync", "--config", config).succeeded();

    assertThat(config).content().contains("changes: binlog", "  # - table: _orders_gho");
    assertThat(night.err()).doesNotContain("Chose");
    assertThat(table.list("")).hasSize(3).contains("dwd__notes", "dwd_orders");
    assertThat(Ladle.run("status", "--config", config).succeeded().out())
        .containsPattern("in/out +ok");
  }

  @Test
  void aFileThatWouldTakeLongToReadIsRefusedByItsLimit() throws Exception {
    run("sync", config("where: " + "x".repeat(1 << 20))).misused("line 5", "limit of 256 KiB");
    run(
            "sync",
            config(
                "tables:\n"
                    + IntStream.range(0, 150_000)
                        .mapToObj(n -> "- t" + n + "\n")
                        .collect(joining())))
        .misused("nightly.yaml, line", "limit of");
    run(
            "sync",
            config(
                "tables:\n"
                    + IntStream.range(0, 10_001)
                        .mapToObj(n -> "- t" + n + "\n")
                        .collect(joining())))
        .misused("nightly.yaml", "limit of 10,000");
    run(
            "sync",
            config(
                "columns: &a ["
                    + "c,".repeat(5000)
                    + "c]\ntables:\n"
                    + "- {table: t, columns: *a}\n".repeat(40)))
        .misused("nightly.yaml, line", "alias");
  }

  @Test
  void initPassesOverABrokenViewAndNamesPersonalColumns() throws Exception {
    table.execute(
        """
        CREATE VIEW broken AS SELECT id FROM other;
        DROP TABLE other;
        ALTER TABLE t ADD password_changed_at DATETIME NOT NULL DEFAULT '2024-01-01', ADD eMail TEXT
        """);
    Ladle.Run init = Ladle.run("init", table.db().login()).succeeded();
    assertThat(init.err()).contains("Leaving out broken");
    assertThat(init.out()).contains("names them: eMail (an e-mail address).");
  }
}

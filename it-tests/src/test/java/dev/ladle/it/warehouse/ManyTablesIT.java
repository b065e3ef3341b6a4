package dev.ladle.it.warehouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.run.Warning;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.SettableClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One file for many tables: patterns, updates, parallel runs and alerts. */
class ManyTablesIT {
  @TempDir Path root;
  private TestDatabase db;
  private Path config;

  private static String table(String name) {
    return "CREATE TABLE "
        + name
        + " (id INT PRIMARY KEY, u DATETIME DEFAULT '2024-02-01' ON UPDATE NOW()); INSERT INTO "
        + name
        + " (id) VALUES (1), (2);";
  }

  @BeforeEach
  void create() throws Exception {
    db =
        TestDatabase.create()
            .execute(table("app_a") + table("app_b") + table("app_tmp") + table("other"));
    config = root.resolve("nightly.yaml");
  }

  private void configure(String rest) throws IOException {
    Files.writeString(
        config,
        "connect: "
            + db.url()
            + "\nusername: root\nwarehouse-dir: "
            + root.resolve("w")
            + "\n"
            + rest);
  }

  private Ladle.Run sync(String day, Object... more) {
    return Ladle.run("sync", "--config", config, "--dt", day, List.of(more));
  }

  @Test
  void aPatternFindsNewTablesAndLeavesOutWhatIsExcludedOrNamed() throws Exception {
    configure(
"""
check-column: u
tables:
  - table-pattern: app_*
    exclude-tables: '*_tmp'
  - table: app_b
    mode: replace
""");
    sync(Nightly.EVE).succeeded();
    db.execute(table("app_c"));
    sync(Nightly.FIRST).succeeded();
    assertThat(new Nightly(db, root).list("w"))
        .containsExactly("dwd_app_a", "dwd_app_b", "dwd_app_c", "ods_app_a");
    Ladle.run("verify", "--config", config).succeeded();
    assertThat(Ladle.run("status", "--config", config).succeeded().out())
        .contains("app_a", "app_b", "app_c")
        .doesNotContain("app_tmp");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void anUpdateAddsTablesAndKeepsEveryEdit(String lineEnd) throws Exception {
    configure(
"""
tables:
- table: app_a  # mine
  check-column: u
# - table: other

# Every table.
deletes: drop
""");
    String before = Files.readString(config).replace("\n", lineEnd);
    Files.writeString(config, before);
    assertThat(Ladle.run("init", "--update", "--config", config).succeeded().out())
        .contains("app_b, app_tmp.");
    assertThat(Files.readString(config).split(lineEnd)).containsSubsequence(before.split(lineEnd));
    assertThat(Ladle.run("init", "--update", "--config", config).succeeded().out())
        .contains("every table already");
    assertThat(sync(Nightly.EVE, "--json").succeeded().json().getAsJsonArray("tables")).hasSize(3);
  }

  @Test
  void oneTablesFailureStopsNoOtherAndShowsUntilItIsCorrected() throws Exception {
    db.execute(
        IntStream.range(0, 12).mapToObj(n -> table("many" + (char) ('a' + n))).collect(joining()));
    configure(
"""
check-column: u
parallel-tables: 4
silence-warnings: no-index
tables:
  - table-pattern: many*
""");
    assertThat(sync(Nightly.EVE).succeeded().err()).doesNotContain("no-index");
    db.execute("ALTER TABLE manyc RENAME COLUMN u TO v");
    Ladle.Run night = sync(Nightly.FIRST).exited(1);
    assertThat(night.err()).contains("manyc").doesNotContain("no-index");
    assertThat(
            night
                .out()
                .lines()
                .filter(line -> line.startsWith("many") && line.contains(Nightly.FIRST)))
        .hasSize(11);
    assertThat(metrics("failed"))
        .hasSize(12)
        .filteredOn(line -> line.endsWith(" 1"))
        .singleElement()
        .asString()
        .contains("table=\"manyc\"");
    assertThat(metrics("rows")).allMatch(line -> line.endsWith(" 2"));
    Ladle.run("status", "--config", config, "--max-age", "100000d").refused("manyc");
    db.execute("ALTER TABLE manyc RENAME COLUMN v TO u");
    sync(Nightly.FIRST).succeeded();
    assertThat(metrics("failed")).allMatch(line -> line.endsWith(" 0"));
  }

  private List<String> metrics(String name) {
    return Ladle.run("status", "--config", config, "--format", "prometheus")
        .succeeded()
        .out()
        .lines()
        .filter(line -> line.startsWith("ladle_table_" + name + "{"))
        .toList();
  }

  @Test
  void theExampleAlertsUseOnlyMetricsThatExist() throws Exception {
    // Only a table that follows a log has every metric. WalIT has those of a slot.
    SettableClock clock = new SettableClock();
    clock.runFrom(Instant.now());
    try (LocalMySql logging = new LocalMySql(MySqlInstallation.findServer(), clock)) {
      db = TestDatabase.on(logging).execute(table("other"));
      configure("changes: binlog\nverify: true\ntables:\n  - table: other\n");
      sync(Nightly.EVE).succeeded();
    }
    assertThat(
            Pattern.compile("ladle_table_(?!slot_)(\\w+)")
                .matcher(Files.readString(Ladle.HOME.resolve("docs/ladle-alerts.yml")))
                .results()
                .map(found -> found.group(1)))
        .isNotEmpty()
        .allMatch(name -> !metrics(name).isEmpty());
  }

  @Test
  void aWarningHasACodeThatTheManualLists() throws Exception {
    configure("check-column: u\ntables:\n  - table: other\n");
    sync(Nightly.EVE).succeeded();
    assertThat(sync(Nightly.FIRST).succeeded().err()).contains("[no-index]");
    sync(Nightly.SECOND, "--silence-warnings", "no-indx").misused("no-indx");
    assertThat(Ladle.HOME.resolve("docs/operating.md"))
        .content()
        .contains(Stream.of(Warning.values()).map(warning -> "`" + warning.code() + "`").toList());
  }

  @Test
  void aTableThatAPatternFindsShowsItsFailureOnItsFirstNight() throws Exception {
    db.execute("CREATE TABLE app_new (id INT PRIMARY KEY)");
    configure("check-column: u\ntables:\n  - table-pattern: app_*\n");
    sync(Nightly.EVE).exited(1);
    assertThat(Ladle.run("status", "--config", config).out()).containsPattern("app_new +failed");
  }

  @Test
  void aFailureShowsUntilItsDayIsMade() throws Exception {
    Path key = Files.writeString(root.resolve("key"), "0123456789abcdef0123456789abcdef");
    configure(
        "check-column: u\nmask: {id: hash}\nmask-key-file: " + key + "\ntables:\n  - other\n");
    sync(Nightly.EVE).succeeded();
    sync(Nightly.FIRST, "--check-column", "absent").refused("absent");
    sync(Nightly.EVE).succeeded();
    assertThat(Ladle.run("status", "--config", config).out()).containsPattern("other +failed");
    sync(Nightly.FIRST).succeeded();
    assertThat(Ladle.run("status", "--config", config).out()).containsPattern("other +ok");
    Files.delete(key);
    sync(Nightly.SECOND).exited(1);
    assertThat(Ladle.run("status", "--config", config).out())
        .containsPattern("other +failed")
        .contains("--mask-key-file");
  }

  @Test
  void aRebuildNamesTheOptionsThatItIgnores() throws Exception {
    configure("check-column: u\ntables:\n  - other\n");
    sync(Nightly.EVE).succeeded();
    sync(Nightly.FIRST).succeeded();
    List<Object> rebuild = List.of("rebuild", "--config", config, "--from", Nightly.FIRST);
    assertThat(Ladle.run(rebuild).succeeded().err()).doesNotContain("Ignoring");
    assertThat(Ladle.run(rebuild, "--as-orcfile").succeeded().err())
        .contains("Ignoring --as-orcfile");
  }
}

package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table remembers its settings, so an omitted option changes nothing. */
class SettingsIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT NOT NULL, name VARCHAR(20), v INT, secret TEXT, card TEXT, u"
          + " DATETIME); INSERT INTO t VALUES (1, 'a', 5, 's', '4111111111111234', '2024-02-01'),"
          + " (2, 'b', 5, 's', NULL, '2024-02-01'), (3, 'out', 5, 's', NULL, '2024-02-01')";
  private static final String CHANGE =
      "UPDATE t SET v = 1, name = UPPER(name), u = '2024-03-01 10:00' WHERE id = 1; INSERT INTO t"
          + " VALUES (4, 'out', 1, 's', NULL, '2024-03-01 11:00')";
  @TempDir Path root;

  private static Ladle.Run bare(Nightly table, String day, Object... options) {
    return Ladle.run(table.command(), "--dt", day, List.of(options));
  }

  private static JsonObject settings(Nightly table) {
    return Ladle.run("status", table.root(), "--json")
        .json()
        .getAsJsonArray("tables")
        .get(0)
        .getAsJsonObject()
        .getAsJsonObject("settings");
  }

  /** An earlier release wrote the same manifests without that field. */
  private static void forget(Path warehouse) throws IOException {
    try (Stream<Path> files = Files.walk(warehouse)) {
      for (Path file : files.filter(each -> each.endsWith("_ladle.json")).toList()) {
        JsonObject manifest = Nightly.manifest(file.getParent());
        assertThat(
                manifest.getAsJsonObject("provenance").getAsJsonObject("source").remove("settings"))
            .isNotNull();
        Files.writeString(file, manifest.toString());
      }
    }
  }

  static Stream<Arguments> choices() {
    return Stream.of(
            "--merge-key id --exclude-columns secret --mask card=last4 --rule v=greatest --where"
                + " name<>'out'",
            "--merge-key id --history --rename-column name=title --add-column n=v+1 --deletes mark"
                + " --mark gone=Y",
            "--merge-key id --columns id,v,u --change-column op --delete-when v=1",
            "--mode append --exclude-columns secret",
            "--merge-key id --shard-tables t --shard-column part")
        .flatMap(options -> Stream.of(Arguments.of(options, false), Arguments.of(options, true)));
  }

  @ParameterizedTest
  @MethodSource("choices")
  void aBareNightIsTheSameNight(String line, boolean earlierRelease) throws Exception {
    List<String> options = List.of(line.split(" "));
    Nightly told = Nightly.of(root.resolve("told"), TABLE).loaded(options);
    Nightly table = new Nightly(told.db(), root.resolve("bare")).loaded(options);
    if (earlierRelease) {
      forget(table.root());
    }
    told.execute(CHANGE);
    for (String day : List.of(FIRST, SECOND)) {
      assertThat(told.sync(day, options).succeeded().err()).doesNotContain("stored settings");
      assertThat(bare(table, day).succeeded().err())
          .containsOnlyOnce("Applying the stored settings")
          .contains("--check-column u")
          .doesNotContain("was added");
      Function<Nightly, Path> rows =
          each -> line.contains("append") ? each.increment(FIRST) : each.snapshot(day);
      assertThat(Duck.rows(rows.apply(table))).isNotEmpty().isEqualTo(Duck.rows(rows.apply(told)));
    }
  }

  @Test
  void aSettingIsRemovedOnlyByName() throws Exception {
    Nightly table =
        Nightly.of(root, TABLE)
            .loaded(
                "--merge-key",
                "id",
                "--exclude-columns",
                "secret,card",
                "--keep-snapshots",
                2,
                "--keep-monthly",
                "--max-deleted",
                2);
    bare(table, FIRST, "--exclude-columns", "v").succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST), "SELECT column_name FROM (DESCRIBE t)"))
        .containsExactly("id", "name", "u");
    assertThat(bare(table, SECOND, "--dry-run").succeeded().out())
        .contains("settings", "--keep-snapshots 2");
    assertThat(
            bare(
                    table,
                    SECOND,
                    "--unset",
                    "exclude-columns,keep-snapshots",
                    "--exclude-columns",
                    "card")
                .succeeded()
                .err())
        .contains("secret is copied from now on")
        .doesNotContain("was added");
    assertThat(settings(table))
        .hasToString(
            "{\"check-column\":[\"u\"],\"exclude-columns\":[\"card\"],\"merge-key\":[\"id\"]}");
    bare(table, THIRD, "--unset", "histroy").exited(2).misused("nearest is history");
    bare(table, THIRD, "--unset", "deletes").exited(2).misused("another value");
  }

  @Test
  void anEmptyValueInAFileRemovesOneAndAnAbsentKeyDoesNot() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root.resolve("w"))
            .loaded("--rule", "name=keep", "--assert", "id > 0", "--verify-first");
    Path file =
        Files.writeString(
            root.resolve("nightly.yaml"),
            "tables:\n  - table: t\n    rule:\n    verify-first: false\n");
    Ladle.run(
            "sync",
            table.db().login(),
            "--config",
            file,
            "--warehouse-dir",
            table.root(),
            "--dt",
            FIRST)
        .succeeded();
    assertThat(settings(table).keySet()).containsExactly("assert", "check-column");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "iceberg"})
  void otherCommandsTakeWhatTheyNeedAndNoSecretIsStored(String format) throws Exception {
    Path key = Files.writeString(root.resolve("key"), "0123456789abcdef0123456789abcdef");
    Nightly table =
        Nightly.of(root.resolve("w"), TABLE)
            .loaded(
                "--table-format",
                format,
                "--merge-key",
                "id",
                "--mask",
                "card=hash",
                "--mask-key-file",
                key,
                "--increment-dir",
                root.resolve("elsewhere"));
    bare(table.execute(CHANGE), FIRST).succeeded();
    List<Object> place = List.of("--table", "t", "--warehouse-dir", table.root());
    Ladle.run("rebuild", place, "--from", FIRST).succeeded();
    Ladle.run("verify", table.execute("UPDATE t SET v = 9").db().login(), place, "--repair")
        .succeeded();
    bare(table, SECOND).succeeded();
    assertThat(root.resolve("elsewhere/dt=" + SECOND + "/_ladle.json"))
        .content()
        .contains("mask-key-file")
        .doesNotContain("0123456789abcdef", "jdbc:", "username");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"on a finished day", "with a snapshot that is lost", "and then as empty text"})
  void aProtectionThatIsGivenOnceStays(String when) throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded("--merge-key", "id");
    if (when.contains("finished")) {
      bare(table, FIRST).succeeded();
    }
    bare(table, FIRST, "--mask", "card=last4", "--exclude-columns", "secret", "--deletes", "keep")
        .succeeded();
    if (when.contains("lost")) {
      Files.move(table.snapshot(FIRST), root.resolve("lost"));
    }
    assertThat(settings(table).keySet()).contains("mask", "exclude-columns", "deletes");
    table.execute("DELETE FROM t WHERE id = 2");
    bare(
            table,
            SECOND,
            when.contains("empty") ? List.of("--exclude-columns", "", "--mask", "") : List.of())
        .succeeded();
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT column_name FROM (DESCRIBE t)"))
        .doesNotContain("secret");
    assertThat(Duck.rows(table.snapshot(SECOND), "SELECT count(*) || right(max(card), 8) FROM t"))
        .containsExactly("3****1234");
  }

  @Test
  void aRepairWaitsForAProtectionThatNoNightHasApplied() throws Exception {
    Nightly table =
        Nightly.of(root.resolve("w"), TABLE)
            .loaded("--merge-key", "id")
            .execute("DELETE FROM t WHERE id = 2");
    Path file =
        Files.writeString(
            root.resolve("nightly.yaml"), "tables:\n  - table: t\n    deletes: keep\n");
    assertThat(
            Ladle.run(
                    "verify",
                    table.db().login(),
                    "--config",
                    file,
                    "--warehouse-dir",
                    table.root(),
                    "--repair")
                .exited(1)
                .err())
        .contains("--deletes changed");
  }

  @Test
  void verifyShowsNoValueThatWasMaskedLater() throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded("--mode", "append");
    bare(table, FIRST, "--mask", "card=last4", "--full").succeeded();
    table.execute("INSERT INTO t VALUES (9, 'z', 1, 's', '5500000000000004', '2024-02-01')");
    assertThat(
            Ladle.run("verify", table.db().login(), "--table", "t", "--warehouse-dir", root)
                .exited(3)
                .out())
        .contains("1 missing")
        .doesNotContain("5500000000000004");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPartitionThatMergeWroteLosesNoSetting(boolean masked) throws Exception {
    Nightly table =
        Nightly.of(root.resolve("w"), TABLE)
            .loaded(
                "--merge-key",
                "id",
                "--exclude-columns",
                "secret",
                masked ? List.of("--mask", "card=last4") : List.of());
    bare(table, FIRST).succeeded();
    Ladle.run(
            "merge",
            "--new-data",
            Files.writeString(root.resolve("fix.csv"), "id,name\n1,z\n"),
            "--csv",
            "--onto",
            table.snapshot(FIRST),
            "--target-dir",
            table.snapshot(SECOND),
            "--merge-key",
            "id")
        .succeeded();
    if (masked) {
      assertThat(bare(table, THIRD).exited(1).err())
          .contains("whether the table's masks were applied");
    } else {
      bare(table, THIRD).succeeded();
      assertThat(Duck.rows(table.snapshot(THIRD), "SELECT column_name FROM (DESCRIBE t)"))
          .doesNotContain("secret");
    }
  }

  @Test
  void aCopyOfATableDoesNotWriteTheIncrementsOfTheOriginal() throws Exception {
    Nightly table =
        Nightly.ofThreeRows(root.resolve("w"))
            .loaded("--increment-dir", root.resolve("increments"));
    Nightly moved = new Nightly(table.db(), Files.move(table.root(), root.resolve("moved")));
    assertThat(bare(moved, FIRST).exited(1).err()).contains("copied or moved", "--increment-dir");
    bare(moved, FIRST, "--increment-dir", root.resolve("others")).succeeded();
    bare(moved, SECOND).succeeded();
    assertThat(root.resolve("others/dt=" + SECOND)).isDirectory();
  }

  @Test
  void historyIsGivenUpOnlyOnPurpose() throws Exception {
    Nightly table =
        Nightly.of(root, TABLE).loaded("--merge-key", "id", "--history").execute(CHANGE);
    bare(table, FIRST).succeeded();
    assertThat(bare(table, SECOND, "--unset", "history").exited(1).err()).contains("--full");
    assertThat(bare(table, SECOND, "--unset", "history", "--full").exited(1).err())
        .contains("--allow-discard");
    bare(table, SECOND, "--unset", "history", "--full", "--allow-discard").succeeded();
    assertThat(Duck.rows(table.snapshot(SECOND))).hasSize(4);
  }

  @Test
  void aPrimaryKeyThatAnEarlierReleaseUsedDoesNotBecomeAChoice() throws Exception {
    Nightly table = Nightly.ofThreeRows(root).loaded();
    forget(root);
    bare(table, FIRST).succeeded();
    assertThat(settings(table).keySet()).containsExactly("check-column");
  }
}

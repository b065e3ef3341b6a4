package dev.ladle.it.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.cli.Commands;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins what scripts and stored data depend on: manifests, saved jobs, {@code --json} and options.
 * After adding a field or an option, rewrite the files with {@code -Dladle.rewrite=true}, and check
 * that the diff only adds lines.
 */
class GoldenFilesIT {
  private static final Path GOLDEN = Ladle.HOME.resolve("it-tests/src/test/resources/golden");
  private static final Gson PRETTY =
      new GsonBuilder().setPrettyPrinting().serializeNulls().disableHtmlEscaping().create();

  @TempDir Path root;
  private Nightly table;

  @BeforeEach
  void createTable() throws Exception {
    table =
        Nightly.of(
            root.resolve("warehouse"),
            """
            CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), price DECIMAL(8,2), u DATETIME, KEY (u));
            INSERT INTO t VALUES (1, 'a', 1.5, '2024-02-01'), (2, 'b', NULL, '2024-02-02'), (3, 'c', 3, '2024-02-03')
            """);
  }

  private void changeRows() throws SQLException {
    table.execute(
        "UPDATE t SET name = 'B', u = '2024-03-01 10:00' WHERE id = 2; DELETE FROM t WHERE id = 3");
  }

  @Test
  void syncVerifyAndStatus() throws Exception {
    List<Object> options = List.of("--deletes", "mark", "--rule", "price=coalesce", "--json");
    checkJson("sync-load", table.sync(Nightly.EVE, options).succeeded());
    changeRows();
    checkJson("sync-dry-run", table.sync(Nightly.FIRST, options, "--dry-run").succeeded());
    checkJson(
        "sync-night",
        table.sync(Nightly.FIRST, options, "--verify", "--keep-snapshots", 1).succeeded());
    checkManifest("snapshot", table.snapshot(Nightly.FIRST));
    checkManifest("increment", table.increment(Nightly.FIRST));
    checkFile("verified.json", table.snapshot(Nightly.FIRST).resolve("_verified.json"));
    checkJson("status", Ladle.run("status", table.root(), "--json").succeeded());
    checkJson("ddl", Ladle.run("ddl", table.root().resolve("dwd_t"), "--json").succeeded());

    table.execute("UPDATE t SET name = 'z' WHERE id = 1");
    checkJson(
        "verify-repair",
        Ladle.run(
                "verify",
                table.db().login(),
                "--table",
                "t",
                "--warehouse-dir",
                table.root(),
                "--repair",
                "--json")
            .succeeded());
    checkManifest("repaired", table.snapshot(Nightly.FIRST));
  }

  @Test
  void historyInInt96() throws Exception {
    List<Object> options =
        List.of(
            "--history",
            "--timestamps",
            "int96",
            "--change-column",
            "change",
            "--stamp",
            "changed_at",
            "--delete-when",
            "price < 0",
            "--where",
            "id > 0",
            "--compression-codec",
            "zstd");
    table.loaded(options);
    changeRows();
    table.sync(Nightly.FIRST, options).succeeded();
    checkManifest("history", table.snapshot(Nightly.FIRST));
  }

  @Test
  void importMergeEditAndExport() throws Exception {
    Path text = root.resolve("text");
    Path merged = root.resolve("merged");
    checkJson(
        "import",
        Ladle.run(
                "import",
                table.db().login(),
                "--table",
                "t",
                "-m",
                1,
                "--target-dir",
                text,
                "--escaped-by",
                "\\\\",
                "-z",
                "--json")
            .succeeded());
    checkManifest("import", text);
    checkJson(
        "import-all-tables",
        Ladle.run(
                "import-all-tables",
                table.db().login(),
                "--warehouse-dir",
                root.resolve("all"),
                "--as-parquetfile",
                "--json")
            .succeeded());
    checkJson(
        "merge",
        Ladle.run(
                "merge",
                "--new-data",
                text,
                "--onto",
                root.resolve("all/t"),
                "--target-dir",
                merged,
                "--merge-key",
                "id",
                "--when-missing",
                "delete",
                "--json")
            .succeeded());
    checkJson(
        "update",
        Ladle.run("update", merged, "--set", "name = 'x'", "--where", "id = 1", "--json")
            .succeeded());
    checkJson("delete", Ladle.run("delete", merged, "--where", "id = 2", "--json").succeeded());
    checkManifest("edited", merged);
    checkJson(
        "export",
        Ladle.run(
                "export",
                table.db().login(),
                "--table",
                "t",
                "--export-dir",
                merged,
                "--update-key",
                "id",
                "--json")
            .succeeded());
    checkJson("failure", Ladle.run("merge", "--json").exited(2));
  }

  @Test
  void savedJobs() throws Exception {
    List<Object> job = List.of("job", "--meta-connect", root.resolve("jobs"));
    Ladle.run(
            job,
            "--create",
            "new-rows",
            "--",
            "import",
            table.db().login(),
            "--table",
            "t",
            "-m",
            1,
            "--incremental",
            "append",
            "--check-column",
            "id",
            "--target-dir",
            root.resolve("rows"))
        .succeeded();
    checkJson("job-exec", Ladle.run(job, "--exec", "new-rows", "--json").succeeded());
    checkJson("job-show", Ladle.run(job, "--show", "new-rows", "--json").succeeded());
    checkJson("job-list", Ladle.run(job, "--list", "--json").succeeded());
    checkFile("job.json", root.resolve("jobs/new-rows.json"));
    checkManifest("job", root.resolve("rows"));
  }

  @Test
  void options() throws IOException {
    StringBuilder options = new StringBuilder();
    for (String command : Commands.NAMES) {
      new TreeMap<>(Commands.named(command).getCommandSpec().optionsMap())
          .forEach(
              (name, option) ->
                  options.append(
                      command
                          + " "
                          + name
                          + (option.arity().max() == 0 ? "" : " VALUE")
                          + (option.isMultiValue() ? "..." : "")
                          + (option.required() ? " (required)" : "")
                          + "\n"));
    }
    check("options.txt", options.toString());
  }

  private void checkJson(String name, Ladle.Run run) throws IOException {
    check("output/" + name + ".json", withoutVaryingValues(PRETTY.toJson(run.json()) + "\n"));
  }

  private void checkManifest(String name, Path partition) throws IOException {
    checkFile("manifest-" + name + ".json", partition.resolve("_ladle.json"));
  }

  private void checkFile(String name, Path file) throws IOException {
    check("stored/" + name, withoutVaryingValues(Files.readString(file)));
  }

  /** Each such value keeps its JSON type. */
  private String withoutVaryingValues(String json) {
    return json.replace(table.db().url(), "URL")
        .replace(root.toString(), "ROOT")
        .replace(table.db().name(), "DATABASE")
        .replaceAll("(?<=, )(?!2024)\\d{4}-\\d\\d-\\d\\d [\\d:.]+", "TOMORROW")
        .replaceAll("part-\\p{XDigit}{8}-", "part-X-")
        .replaceAll("[\\p{XDigit}-]{36}", "UUID")
        .replaceAll("(\"(\\w+At|at|of|server|checkedSince)\": )\"[^\"]*\"", "$1\"X\"")
        .replaceAll(
            "(\"(seconds|ageSeconds|bytes|created|\\w+Id|estimatedRows|from|crc32c)\": )[\\d.]+",
            "$10");
  }

  private static void check(String name, String actual) throws IOException {
    Path file = GOLDEN.resolve(name);
    if (Boolean.getBoolean("ladle.rewrite")) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, actual);
    }
    assertThat(actual).as(name).isEqualTo(Files.readString(file));
  }
}

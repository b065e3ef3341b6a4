package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Ladle's command lines, through its launcher and with its defaults. */
final class Ladle {
  static final String LAUNCHER =
      Path.of(System.getProperty("ladle.home"), "bin", "ladle").toString();

  private Ladle() {}

  /** Has the launcher take in the last run's classes now, and not beside the next timed run. */
  static void awaitClassArchive(String launcher) throws IOException {
    // Its background work holds descriptor 3, and so the output, open.
    Programs.run(List.of("sh", "-c", "\"$0\" --version 3>&1 | cat", launcher));
  }

  static Contender importAll(Table table, Output output) {
    List<String> command = reading("import", table, "--target-dir", output.directory().address());
    if (output.format() == Format.PARQUET) {
      command.add("--as-parquetfile");
    }
    return new Contender("ladle import", command, output);
  }

  /** Like its peers, it neither looks for deleted rows nor audits. */
  static Contender sync(Table table, Warehouse warehouse, LocalDate day, Output... outputs) {
    return syncByDefault(table, warehouse, day, outputs)
        .with("ladle sync --deletes keep --audit off", "--deletes", "keep", "--audit", "off");
  }

  static Contender syncByDefault(
      Table table, Warehouse warehouse, LocalDate day, Output... outputs) {
    return new Contender(
        "ladle sync",
        reading(
            "sync",
            table,
            "--check-column",
            "lastmodify_time",
            "--warehouse-dir",
            warehouse.root().address(),
            "--dt",
            day.toString()),
        outputs);
  }

  /** A sync that does the whole night again on each run, and must leave these rows. */
  static Contender night(Table table, Warehouse warehouse, LocalDate day, Rows expected) {
    return sync(table, warehouse, day, warehouse.snapshotOf(day, expected))
        .clearing(warehouse.increment(day));
  }

  static Contender syncIceberg(Table table, Warehouse warehouse, LocalDate day) {
    return sync(table, warehouse, day)
        .with("ladle sync --table-format iceberg", "--table-format", "iceberg");
  }

  /** With every default but the table format, so from the log. */
  static Contender syncToday(Table table, Warehouse warehouse) {
    return new Contender(
        "ladle sync",
        reading(
            "sync",
            table,
            "--warehouse-dir",
            warehouse.root().address(),
            "--table-format",
            "iceberg",
            "--dt",
            "today"));
  }

  static Contender verify(Table table, Warehouse warehouse) {
    return new Contender(
        "ladle verify", reading("verify", table, "--warehouse-dir", warehouse.root().address()));
  }

  static Contender export(Store rows, Table target) {
    return new Contender("ladle export", reading("export", target, "--export-dir", rows.address()));
  }

  /** Merges the day's increment onto the snapshot of the day before. */
  static Contender merge(Warehouse warehouse, LocalDate day, String key, Output output) {
    return new Contender(
        "ladle merge",
        List.of(
            LAUNCHER,
            "merge",
            "--new-data",
            warehouse.increment(day).address(),
            "--onto",
            warehouse.snapshot(day.minusDays(1)).address(),
            "--target-dir",
            output.directory().address(),
            "--merge-key",
            key),
        output);
  }

  private static List<String> reading(String tool, Table table, String... options) {
    List<String> command =
        new ArrayList<>(
            List.of(
                LAUNCHER,
                tool,
                "--connect",
                table.url(),
                "--username",
                "root",
                "--table",
                "orders"));
    command.addAll(List.of(options));
    return command;
  }

  /** Returns a new directory with the rows as one CSV file. */
  static Path print(Store rows) throws IOException {
    Path directory = Files.createTempDirectory("printed");
    Programs.run(
        List.of(
            "sh",
            "-c",
            "\"$0\" cat \"$1\" --format csv > \"$2\"",
            LAUNCHER,
            rows.address(),
            directory.resolve("part-0").toString()));
    return directory;
  }
}

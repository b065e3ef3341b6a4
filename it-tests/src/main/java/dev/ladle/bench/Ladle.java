package dev.ladle.bench;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Ladle's command lines, through its launcher and with its defaults. */
final class Ladle {
  private static final String LAUNCHER =
      Path.of(System.getProperty("ladle.home"), "bin", "ladle").toString();

  private Ladle() {}

  static Contender importAll(Table table, Output output) {
    List<String> command = reading("import", table, "--target-dir", output.directory().address());
    if (output.format() == Format.PARQUET) {
      command.add("--as-parquetfile");
    }
    return new Contender("ladle import", command, output);
  }

  static Contender sync(Table table, Warehouse warehouse, LocalDate day, Output... outputs) {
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
}

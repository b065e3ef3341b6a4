package dev.ladle.cli.sync;

import dev.ladle.cli.command.Subcommand;
import dev.ladle.common.run.UsageException;
import dev.ladle.tables.manifest.SyncMode;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** The options that mean nothing in a mode. */
final class ModeOptions {
  private static final List<String> OF_MERGES =
      List.of(
          "--when-missing",
          "--keep-dropped-shards",
          "--rule",
          "--mark",
          "--delete-when",
          "--change-column",
          "--stamp",
          "--history",
          "--hive-latest-table",
          "--schema");

  private ModeOptions() {}

  /** Returns them by their longest names. */
  static List<String> unusedIn(SyncMode mode) {
    return switch (mode) {
      case MERGE -> List.of();
      case APPEND ->
          Stream.concat(
                  OF_MERGES.stream(),
                  Stream.of(
                      "--max-deleted",
                      "--max-changed",
                      "--keep-snapshots",
                      "--keep-monthly",
                      "--snapshot-dir",
                      "--hive-snapshot-table"))
              .toList();
      case REPLACE ->
          Stream.concat(
                  OF_MERGES.stream().filter(option -> !option.equals("--hive-latest-table")),
                  Stream.of(
                      "--changes",
                      "--check-column",
                      "--check-unit",
                      "--lookback",
                      "--keep-increments",
                      "--increment-dir",
                      "--hive-increment-table"))
              .toList();
    };
  }

  static void check(SyncMode mode, CommandSpec spec) {
    unusedIn(mode).stream()
        .filter(option -> Subcommand.isGiven(spec, option))
        .findFirst()
        .ifPresent(
            option -> {
              throw new UsageException(
                  "%s does not apply to --mode %s. Leave it out.",
                  option.replace("--when-missing", "--deletes"), mode);
            });
  }
}

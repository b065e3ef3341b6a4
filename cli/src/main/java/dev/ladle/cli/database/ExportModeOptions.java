package dev.ladle.cli.database;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.Values;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.export.ExportMode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where an export writes, and how. */
final class ExportModeOptions {
  private enum UpdateMode {
    UPDATEONLY,
    ALLOWINSERT
  }

  @Option(names = "--table", paramLabel = "NAME", description = "The table to write.")
  private @Nullable String table;

  @Option(
      names = "--call",
      paramLabel = "PROC",
      description = "A stored procedure to call for each row, in place of --table.")
  private @Nullable String procedure;

  @Option(
      names = "--update-key",
      paramLabel = "COLS",
      description = "Update the rows that agree in these columns.")
  private @Nullable String key;

  @Option(
      names = "--update-mode",
      paramLabel = "MODE",
      description = "updateonly (the default), or allowinsert to add the other rows.")
  private @Nullable UpdateMode mode;

  @Option(
      names = "--staging-table",
      paramLabel = "NAME",
      description = "Gather the rows here, then move all of them in one transaction.")
  private @Nullable String staging;

  @Option(names = "--clear-staging-table", description = "First delete the staging table's rows.")
  private boolean clear;

  ExportMode read() {
    refuseIf((table == null) == (procedure == null), "Give either --table or --call.");
    refuseIf(
        clear && staging == null,
        "--clear-staging-table needs --staging-table. Name one, or leave it out.");
    refuseIf(
        mode == UpdateMode.ALLOWINSERT && key == null,
        "--update-mode allowinsert needs --update-key. Name the columns that identify a row.");
    refuseIf(
        staging != null && key != null,
        "--staging-table can only add rows. Leave out either it or --update-key.");
    if (procedure != null) {
      refuseIf(
          staging != null || key != null,
          "With --call the procedure decides what is written. Leave out --update-key and"
              + " --staging-table.");
      return new ExportMode.Call(procedure);
    }
    String name = Values.table(requireNonNull(table));
    if (key == null) {
      return new ExportMode.Insert(
          name, staging == null ? null : new ExportMode.Staging(Values.table(staging), clear));
    }
    return mode == UpdateMode.ALLOWINSERT
        ? new ExportMode.Upsert(name, Values.names(key))
        : new ExportMode.Update(name, Values.names(key));
  }

  private static void refuseIf(boolean wrong, String message) {
    if (wrong) {
      throw new UsageException(message);
    }
  }
}

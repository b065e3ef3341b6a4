package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.pipeline.advice.TableAdvice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses tables by a pattern. {@link ConfigOptions} puts the tables that match in its place. */
final class PatternOptions {
  @Option(
      names = "--table-pattern",
      paramLabel = "GLOB",
      description = "Every table with a name such as 'dim_*', in place of --table.")
  @Nullable String pattern;

  @Option(
      names = "--exclude-tables",
      paramLabel = "GLOBS",
      description = "The names and patterns that --table-pattern leaves out.")
  List<String> excluded = new ArrayList<>();

  /**
   * While the source is down, the tables that are stored stand in, so that each of them records its
   * failure.
   */
  static List<String> tablesIn(
      ConnectionOptions connection,
      WarehouseOptions warehouse,
      CommandContext context,
      Storage storage)
      throws IOException {
    try (SourceDatabase database =
        context
            .host()
            .sources()
            .connect(connection.logins(context, storage).get(0), 1, context.reporter())) {
      return database.metadata().tables(database.metadata().currentDatabase()).stream()
          .filter(name -> !TableAdvice.isWorkingCopy(name))
          .toList();
    } catch (SourceException e) {
      List<String> stored = warehouse.storedTables(storage);
      if (stored.isEmpty()) {
        throw e;
      }
      context
          .reporter()
          .warning(
              Warning.TABLE_LEFT_OUT,
              "Taking the tables that the warehouse has, since the source could not list its own. "
                  + e.getMessage());
      return stored;
    }
  }
}

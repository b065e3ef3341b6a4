package dev.ladle.cli.sync;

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
      description = "The names and patterns of tables to leave out.")
  List<String> excluded = new ArrayList<>();
}

package dev.ladle.cli.sync;

import dev.ladle.cli.command.Values;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A table's link to a person. */
final class PersonColumnOption {
  static final String NAME = "--person-column";

  @Option(
      names = NAME,
      paramLabel = "COLS",
      description =
          "The column by which ladle erase --person finds a person's rows. With several, any"
              + " counts.")
  private @Nullable String columns;

  List<String> columns() {
    return Values.names(columns == null || columns.isBlank() ? null : columns);
  }
}

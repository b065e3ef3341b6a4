package dev.ladle.cli.options;

import dev.ladle.cli.command.Values;
import dev.ladle.extractor.source.ReadOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How much load a read may put on the server. */
public final class ReadingOptions {
  @Option(
      names = {"-m", "--num-mappers"},
      paramLabel = "N",
      description = "Parallel readers (4).")
  private int readers = 4;

  @Option(
      names = "--split-by",
      paramLabel = "COL",
      description = "The column that divides the work (the key).")
  private @Nullable String splitBy;

  @Option(
      names = "--consistent",
      description = "Let all readers see one moment. This locks the table briefly.")
  private boolean consistent;

  @Option(
      names = "--max-rows-per-second",
      paramLabel = "N",
      description = "Read no faster than this.")
  private long maxRowsPerSecond;

  public @Nullable String splitBy() {
    return splitBy;
  }

  public ReadOptions read() {
    return read(Values.names(splitBy));
  }

  public ReadOptions read(List<String> splitColumns) {
    return new ReadOptions(readers, splitColumns, consistent, maxRowsPerSecond);
  }
}

package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How many tables run at once. */
final class ParallelOption {
  static final int USUAL = 8;
  private static final int MOST = 64;

  @Option(
      names = "--parallel-tables",
      paramLabel = "N",
      description =
          "Run this many tables at once (8, of which one may be large). They share the memory, and"
              + " -m + N connections to each server.")
  private @Nullable Integer tables;

  /** Returns null if Ladle is to decide. */
  @Nullable Integer tables() {
    if (tables != null && (tables < 1 || tables > MOST)) {
      throw new UsageException("--parallel-tables is %s. Give 1 to %s.", tables, MOST);
    }
    return tables;
  }

  /** A table may hold one connection while it waits for others, so each further table adds one. */
  int connections(int ofOneTable, boolean several) {
    return ofOneTable + (several ? requireNonNullElse(tables(), USUAL) - 1 : 0);
  }
}

package dev.ladle.cli.sync;

import picocli.CommandLine.Option;

/** How many tables run at once. */
final class ParallelOption {
  @Option(
      names = "--parallel-tables",
      paramLabel = "N",
      description =
          "Run this many tables at once (1). They share the memory, and -m + N connections.")
  private int tables = 1;

  int tables() {
    return tables;
  }
}

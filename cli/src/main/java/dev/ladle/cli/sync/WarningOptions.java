package dev.ladle.cli.sync;

import dev.ladle.common.run.Warning;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The warnings that the user has read, and wants no more of. */
final class WarningOptions {
  @Option(
      names = "--silence-warnings",
      split = ",",
      paramLabel = "CODE",
      description = "Leave out the warnings with these codes, as in no-index.")
  private List<Warning> silenced = new ArrayList<>();

  Set<Warning> silenced() {
    return Set.copyOf(silenced);
  }
}

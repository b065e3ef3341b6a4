package dev.ladle.cli.command;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** A command: it parses, calls the pipeline, and says what happened. */
@Command(
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    optionListHeading = "%nOptions:%n",
    footerHeading = "%nExamples:%n")
public abstract class Subcommand {
  @Option(names = "--verbose", order = 1000, description = "Show stack traces and library logs.")
  private boolean verbose;

  @Option(
      names = {"-h", "--help"},
      order = 1001,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public abstract Result run(CommandContext context) throws IOException;

  public boolean isVerbose() {
    return verbose;
  }

  /** True if the command line, or the config file that stands for it, gives the option. */
  public static boolean isGiven(CommandSpec spec, String option) {
    return spec.commandLine().getParseResult().hasMatchedOption(option);
  }

  /**
   * Returns the options that it takes only so that one list can serve several commands. Its help
   * leaves them out.
   */
  public List<String> unusedOptions() {
    return List.of("--identity-insert");
  }
}

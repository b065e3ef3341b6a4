package dev.ladle.cli.options;

import dev.ladle.cli.command.Values;
import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The merge rules that both {@code merge} and {@code sync} offer. */
public final class RuleOptions {
  @Option(
      names = "--rule",
      paramLabel = "COL=RULE",
      description =
          "Which value stays: replace, keep, coalesce, greatest, least or follow:COL. * is every"
              + " other column.")
  private List<String> rules = new ArrayList<>();

  @Option(
      names = "--mark",
      paramLabel = "COL=VALUE",
      description = "What marks a row that has gone.")
  private List<String> marks = new ArrayList<>();

  @Option(
      names = "--delete-when",
      paramLabel = "SQL",
      description = "Remove the rows that meet this condition, as in 'is_deleted = 1'.")
  private @Nullable String deleteWhen;

  @Option(
      names = "--change-column",
      paramLabel = "COL",
      description = "Add a column that says inserted, updated, unchanged or deleted.")
  private @Nullable String changeColumn;

  @Option(
      names = "--stamp",
      paramLabel = "COL",
      description = "Add a column with the time at which a merge last changed the row.")
  private @Nullable String stampColumn;

  @Option(
      names = "--history",
      description = "Keep every version of a row, with valid_from and valid_to.")
  private boolean history;

  public Map<String, String> marks() {
    return Values.pairs(marks, "--mark");
  }

  public boolean keepsHistory() {
    return history;
  }

  /** The caller adds the day on which history's new versions begin. */
  public MergeRules rules(WhenMissing whenMissing) {
    return new MergeRules(
        Values.pairs(rules, "--rule"),
        whenMissing,
        marks(),
        deleteWhen,
        changeColumn,
        stampColumn,
        null,
        List.of());
  }
}

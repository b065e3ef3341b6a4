package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.options.RuleOptions;
import dev.ladle.common.manifest.MergeRules;
import dev.ladle.common.manifest.SyncMode;
import dev.ladle.common.manifest.WhenMissing;
import dev.ladle.common.run.UsageException;
import dev.ladle.pipeline.sync.DailyRules;
import dev.ladle.pipeline.sync.SyncRequest;
import dev.ladle.pipeline.write.DeleteLimit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How each night's rows meet the snapshot. */
final class PolicyOptions {
  /** {@code DELETE} is how {@code merge} spells {@code DROP}. */
  private enum Deletes {
    KEEP,
    DROP,
    DELETE,
    MARK
  }

  @Option(
      names = {"--deletes", "--when-missing"},
      paramLabel = "HOW",
      description =
          "Rows that are gone from the source: keep (the default), drop, or mark with the day in"
              + " deleted_dt.")
  private Deletes deletes = Deletes.KEEP;

  @Option(
      names = "--max-deleted",
      paramLabel = "N|P%",
      description =
          "The most rows that one night may lose (a fifth, and no limit for --mode replace).")
  private @Nullable String maxDeleted;

  @Option(
      names = "--allow-discard",
      description =
          "Let --full start afresh without the history, marks or kept rows of the last snapshot.")
  private boolean allowDiscard;

  @Option(
      names = "--keep-dropped-shards",
      description = "Go on when a server's shards are all gone, and keep their rows.")
  private boolean keepDroppedShards;

  @Mixin private RuleOptions rules;

  boolean allowsDiscard() {
    return allowDiscard;
  }

  SyncRequest.OldRows oldRows() {
    return new SyncRequest.OldRows(allowDiscard, keepDroppedShards);
  }

  DailyRules policy(SyncMode mode) {
    if (mode == SyncMode.REPLACE) {
      return new DailyRules(
          MergeRules.PLAIN.withWhenMissing(WhenMissing.DELETE),
          false,
          DeleteLimit.parse(requireNonNullElse(maxDeleted, "100%")));
    }
    if (maxDeleted != null && deletes == Deletes.KEEP) {
      throw new UsageException(
          "--max-deleted limits --deletes drop or mark. Give one of those, or leave it out.");
    }
    if (!rules.marks().isEmpty() && deletes != Deletes.MARK) {
      throw new UsageException(
          "--mark says how --deletes mark marks a row. Give that too, or leave it out.");
    }
    WhenMissing whenMissing =
        switch (deletes) {
          case KEEP -> WhenMissing.KEEP;
          case DROP, DELETE -> WhenMissing.DELETE;
          case MARK -> WhenMissing.MARK;
        };
    return new DailyRules(
        rules.rules(whenMissing),
        rules.keepsHistory(),
        maxDeleted == null ? DeleteLimit.DEFAULT : DeleteLimit.parse(maxDeleted));
  }
}

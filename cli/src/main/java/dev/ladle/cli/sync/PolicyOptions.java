package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.options.RuleOptions;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.pipeline.plan.DailyRules;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.tables.manifest.SyncMode;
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
          "Rows that are gone from the source: drop, keep, or mark with the day in deleted_dt (as"
              + " last night, and drop for a new table).")
  private @Nullable Deletes deletes;

  @Option(
      names = "--max-deleted",
      paramLabel = "N|P%",
      description = "The most rows that one night may lose (a fifth).")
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

  @Option(
      names = "--keep-foreign-changes",
      description = "Go on from the rows of an Iceberg table as another engine has changed them.")
  private boolean keepForeignChanges;

  @Mixin private RuleOptions rules;

  boolean allowsDiscard() {
    return allowDiscard;
  }

  SyncRequest.OldRows oldRows(@Nullable Integer periodsKept) {
    return new SyncRequest.OldRows(
        allowDiscard, keepDroppedShards, periodsKept, false, keepForeignChanges);
  }

  DailyRules policy(SyncMode mode) {
    DeleteLimit limit = maxDeleted == null ? null : DeleteLimit.parse(maxDeleted);
    Deletes chosen =
        mode == SyncMode.REPLACE
            ? Deletes.DROP
            : deletes == null && (mode == SyncMode.APPEND || keepDroppedShards)
                ? Deletes.KEEP
                : deletes;
    WhenMissing whenMissing =
        switch (requireNonNullElse(chosen, Deletes.DROP)) {
          case KEEP -> WhenMissing.KEEP;
          case DROP, DELETE -> WhenMissing.DELETE;
          case MARK -> WhenMissing.MARK;
        };
    DailyRules policy =
        new DailyRules(rules.rules(whenMissing), rules.keepsHistory(), limit, chosen != null);
    return chosen == null ? policy : policy.checked();
  }
}

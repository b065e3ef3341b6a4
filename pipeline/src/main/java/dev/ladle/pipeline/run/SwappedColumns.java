package dev.ladle.pipeline.run;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.SyncMode;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * MySQL's catalog does not show that a column has taken another's name. If that was a hidden one, a
 * night would copy its values, taking them for a backfill.
 */
record SwappedColumns(Night night) {
  /** True if the table hides values, and has been altered in a way that no log shows. */
  boolean areSuspected() {
    SourceTable table = night.table();
    LatestSnapshot previous = night.seen().previous();
    return previous != null
        && table.source().choices().hidesValues()
        && night.request().mode() != SyncMode.APPEND
        && !night.request().changes().readsLog()
        && !night.request().timing().full()
        && table.shards().stream()
            .anyMatch(
                shard -> {
                  TableVersion then = previous.versionOf(shard.id());
                  TableVersion now = table.versionOf(shard);
                  return then != null
                      && !now.numbersColumns()
                      && (!Objects.equals(then.created(), now.created())
                          || now.hasAddedOrDroppedSince(then));
                });
  }

  /** {@code changes} are those that a night would make in the {@code compared} rows. */
  void check(DiffSummary changes, long compared) {
    SourceTable table = night.table();
    ColumnChoices choices = table.source().choices();
    Stream<String> suspects =
        table.key().isEmpty()
            ? Stream.of("some column").filter(any -> 2 * changes.count("removed") > compared)
            : changes.byColumn().entrySet().stream()
                .filter(column -> 2 * column.getValue() > compared)
                .map(Map.Entry::getKey)
                .filter(
                    name ->
                        !choices.hides(choices.sourceName(name))
                            && !choices.added().containsKey(name)
                            && !table.source().checkColumns().contains(name));
    suspects
        .findFirst()
        .ifPresent(
            name -> {
              throw new LadleException(
                  "The table has been altered, and %s now differs from the copy in most rows. If it"
                      + " has the values of a masked or excluded column, add it to --mask or"
                      + " --exclude-columns, or they would be copied in clear. Then run once with"
                      + " --full.",
                  name);
            });
  }
}

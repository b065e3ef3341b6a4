package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.util.List;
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
        && night.seen().followed() == null
        && !night.request().timing().full()
        && table.shards().stream()
            .anyMatch(
                shard -> {
                  TableVersion then = previous.versionOf(shard.id());
                  TableVersion now = table.versionOf(shard);
                  return then != null && !now.numbersColumns() && !then.equals(now);
                });
  }

  /** {@code changes} are those that a night would make in the {@code compared} rows. */
  void check(DiffSummary changes, long compared) {
    SourceTable table = night.table();
    ColumnChoices choices = table.source().choices();
    List<String> alike =
        table.mapping().columns().stream()
            .filter(
                column ->
                    !choices.hides(choices.sourceName(column.name()))
                        && !choices.added().containsKey(column.name())
                        && !table.source().checkColumns().contains(column.name()))
            .filter(this::isLikeAHiddenOne)
            .map(SourceColumn::name)
            .toList();
    Stream<String> suspects =
        table.key().isEmpty()
            ? Stream.of("one of " + String.join(", ", alike))
                .filter(any -> !alike.isEmpty() && 2 * changes.count("removed") > compared)
            : alike.stream()
                .filter(name -> 2 * changes.byColumn().getOrDefault(name, 0L) > compared);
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

  /** The type of a hidden column that is gone is not known. */
  private boolean isLikeAHiddenOne(SourceColumn column) {
    SourceTable table = night.table();
    ColumnChoices choices = table.source().choices();
    Provenance.Source was = requireNonNull(night.seen().previous()).source();
    return Stream.concat(
            was == null || was.allColumns() == null ? Stream.empty() : was.allColumns().stream(),
            requireNonNullElse(table.source().allColumns(), List.<String>of()).stream())
        .filter(choices::hides)
        .anyMatch(
            name ->
                table
                    .first()
                    .relation()
                    .find(choices.storedName(name))
                    .filter(
                        hidden ->
                            !hidden.isAlwaysNull()
                                && hidden.type().family() != column.type().family())
                    .isEmpty());
  }
}

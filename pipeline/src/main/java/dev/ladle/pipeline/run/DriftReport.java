package dev.ladle.pipeline.run;

import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.SettingChanges;
import dev.ladle.pipeline.plan.SchemaDrift;
import dev.ladle.pipeline.plan.ColumnChanges;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Provenance;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the user what has changed since the latest partition, or refuses to follow it. */
record DriftReport(
    SyncRequest request,
    SourceTable table,
    @Nullable LatestSnapshot previous,
    Provenance.@Nullable Source was,
    ColumnChanges choices,
    SettingChanges settings,
    Reporter reporter) {
  void refuseUnlessFull(List<String> changes) {
    if (!changes.isEmpty() && !request.timing().full()) {
      throw new LadleException(
          "Cannot go on from %s: %s. Change that back, or add --full to read every row again.",
          requireNonNull(previous).location(), String.join("; ", changes));
    }
  }

  void refuseSchemaChange(SchemaDrift drift) {
    List<String> needFull =
        Stream.concat(drift.incompatibleChanges().stream(), settings.ofTable().stream()).toList();
    if (!drift.changes().isEmpty() || !needFull.isEmpty()) {
      throw new LadleException(
          "The table has changed: %s. To follow it, run with --on-schema-change evolve%s The table"
              + " then keeps that setting until a run gives fail again.",
          Stream.concat(drift.changes().stream(), needFull.stream()).collect(joining("; ")),
          needFull.isEmpty() ? "." : " and --full.");
    }
  }

  void announce(SchemaDrift drift, List<String> incompatibleChanges, boolean rebuild) {
    if (previous == null) {
      return;
    }
    if (rebuild) {
      if (!request.timing().full()) {
        throw new IllegalStateException("only --full may start a snapshot afresh");
      }
      reporter.warning(
          Warning.ROWS_DISCARDED,
          "Starting the snapshot afresh, because "
              + String.join("; ", incompatibleChanges)
              + ". Earlier partitions stay.");
      return;
    }
    if (was == null) {
      reporter.notice(
          "Going on from %s, which is taken to hold every change before %s. ladle verify can"
              + " check the result.",
          previous.location(), table.zone().show(previous.completeUntil(table.zone())));
    }
    List<String> notes = Stream.concat(drift.notes().stream(), choices.notes().stream()).toList();
    // A log says for itself in which period that happens.
    String reload =
        !request.changes().readsLog() && (drift.needsReload() || !choices.notes().isEmpty())
            ? " Every row is read again, so that old rows get their true values."
            : "";
    if (!drift.changes().isEmpty()) {
      reporter.warning(
          Warning.SCHEMA_CHANGE,
          "The table has changed: "
              + String.join("; ", drift.changes())
              + "."
              + (notes.isEmpty() ? reload : ""));
    }
    if (!notes.isEmpty()) {
      reporter.warning(
          Warning.SCHEMA_CHANGE,
          "Since " + previous.location().name() + ", " + String.join("; ", notes) + "." + reload);
    }
    drift
        .shards()
        .added()
        .forEach(
            shard ->
                reporter.notice("The shard %s was added, and is read from its first row.", shard));
    drift
        .shards()
        .dropped()
        .forEach(
            shard ->
                reporter.warning(
                    Warning.SHARDS,
                    "The shard %s is gone. As --deletes says, its rows %s.",
                    shard,
                    switch (request.policy().deletes()) {
                      case KEEP -> "stay";
                      case DELETE -> "are dropped";
                      case MARK -> "are marked";
                    }));
  }
}

package dev.ladle.pipeline.run;

import dev.ladle.pipeline.feed.append.AppendedRows;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.SyncCalendar;
import dev.ladle.pipeline.plan.SettingChanges;
import dev.ladle.pipeline.plan.SchemaDrift;
import dev.ladle.pipeline.plan.ColumnChanges;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.WallClocks;
import dev.ladle.merger.merge.MergePreview;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out how a table's new partitions follow from its latest one.
 *
 * @param old the latest partition's rows, if there are any to go by
 * @param was how its source was described, under the names that the columns now have
 */
record SnapshotPlanner(
    SyncRequest request,
    SyncCatalog catalog,
    SyncCalendar calendar,
    ChangeFeed.Request reading,
    FileFormat format,
    @Nullable MergeBase old,
    Provenance.@Nullable Source was,
    ColumnChanges choices,
    SettingChanges settings) {
  private SourceTable table() {
    return reading.table();
  }

  private @Nullable LatestSnapshot previous() {
    return calendar.previous();
  }

  private Reporter reporter() {
    return reading.context().reporter();
  }

  private DriftReport report() {
    return new DriftReport(request, table(), previous(), was, choices, settings, reporter());
  }

  private List<String> incompatibleSettings() {
    return Stream.concat(settings.changes().stream(), choices.incompatibleChanges().stream())
        .toList();
  }

  /** Returns the plan of a run that has nothing to read. */
  SyncPlan finished() {
    report().refuseUnlessFull(incompatibleSettings());
    MergeBase base = requireNonNull(old);
    FileLayout files = FileLayout.of(base.data());
    List<String> added = base.rules().addedColumns();
    return new SyncPlan(
        request,
        catalog.target(),
        table(),
        reading,
        request.changes().open(reading),
        calendar.layout(),
        List.of(),
        base,
        null,
        files,
        catalog.incrementLayout(
            table(), files.without(added), calendar.layout(), convertible(List.of())),
        added,
        List.of(),
        previous(),
        false);
  }

  /** Plans the modes in which a partition owes nothing to the one before. */
  SyncPlan unmerged(List<SyncPeriod> all) throws IOException {
    SourceTable table = table();
    LatestSnapshot previous = previous();
    SchemaDrift drift =
        new SchemaDrift(old == null ? table.schema() : storedColumns(old), was, table);
    if (old != null && request.storing().failsOnSchemaChange()) {
      report().refuseSchemaChange(drift);
    }
    boolean appends = request.mode() == SyncMode.APPEND;
    boolean otherMode = was != null && previous != null && previous.mode() != request.mode();
    if (appends && otherMode) {
      throw new LadleException(
          "%s holds the increments of a merge, whose rows the append mode would repeat. Choose"
              + " another --increment-dir.",
          catalog.target().snapshots());
    }
    report()
        .refuseUnlessFull(
            appends || otherMode ? incompatibleSettings() : choices.incompatibleChanges());
    if (otherMode && previous != null && old != null) {
      new FreshStartGuard(request, previous, old, reading.context())
          .check(table, "--mode is another one");
    }
    if (!drift.changes().isEmpty() && old != null) {
      reporter()
          .warning(
              Warning.SCHEMA_CHANGE,
              "The table has changed: " + String.join("; ", drift.changes()) + ".");
    }
    // Readers that go by position need each column to keep its place.

    Schema columns =
        format.matchesColumnsByName() || drift.needsRebuild() || settings.rebuild()
            ? table.schema()
            : drift.columns();
    FileLayout files =
        catalog.snapshotLayout(
            table,
            new FileLayout(format, columns),
            calendar.layout(),
            convertible(drift.retyped()));
    ChangeFeed changes = request.changes().open(reading);
    List<PeriodPlan> periods =
        appends
            ? new AppendedRows(request, reading, calendar, was).plan(all)
            : changes.plan(List.of(all.get(all.size() - 1)), null, false);
    return new SyncPlan(
        request,
        catalog.target(),
        table,
        reading,
        changes,
        calendar.layout(),
        periods,
        old != null ? old : emptyBase(files, MergeRules.PLAIN),
        null,
        files,
        files,
        List.of(),
        List.of(),
        previous,
        true);
  }

  SyncPlan merging(List<SyncPeriod> all) throws IOException {
    SourceTable table = table();
    LatestSnapshot previous = previous();
    PeriodLayout layout = calendar.layout();
    boolean afresh = old == null || settings.rebuild() || choices.needsRebuild();
    SchemaDrift drift =
        new SchemaDrift(
            afresh ? table.schema() : storedColumns(requireNonNull(old)),
            afresh ? null : was,
            table);
    List<String> incompatibleChanges = new ArrayList<>(incompatibleSettings());
    incompatibleChanges.addAll(drift.incompatibleChanges());
    SyncPeriod last = all.get(all.size() - 1);
    request.policy().check(table);
    if (was == null && previous != null && old != null && !request.policy().chosen()) {
      new FreshStartGuard(request, previous, old, reading.context()).checkNothingIsGone(table);
    }
    if (old != null && request.storing().failsOnSchemaChange()) {
      report().refuseSchemaChange(afresh ? new SchemaDrift(storedColumns(old), was, table) : drift);
    }
    request
        .policy()
        .checkRulesMatch(
            table, was == null || old == null ? Map.of() : old.rules().columnRules(), reporter());

    MergeBase kept =
        afresh || drift.needsRebuild() ? null : request.policy().adopt(requireNonNull(old));
    MergeBase result = kept == null ? null : preview(drift.columns(), kept.rules(), last);
    if (result != null
        && kept != null
        && !new FileLayout(format, storedColumns(kept))
            .fitsByName(
                catalog.snapshotLayout(
                    table, FileLayout.of(result.data()), layout, drift.added()))) {
      incompatibleChanges.add("its Hive table declares other types");
      kept = null;
    }
    report().refuseUnlessFull(incompatibleChanges);
    boolean rebuild = kept == null;
    if (rebuild || result == null) {
      result = preview(table.schema(), MergeRules.PLAIN, last);
    }
    if (rebuild && previous != null && old != null) {
      new FreshStartGuard(request, previous, old, reading.context())
          .check(table, String.join("; ", incompatibleChanges));
    }
    report().announce(drift, incompatibleChanges, rebuild);

    List<String> convertible = convertible(drift.retyped());
    FileLayout snapshot =
        catalog.snapshotLayout(
            table, FileLayout.of(result.data()), layout, rebuild ? convertible : drift.added());
    List<String> keptColumns = keptColumns(result, snapshot.schema());
    FileLayout increment =
        catalog.incrementLayout(table, snapshot.without(keptColumns), layout, convertible);
    ChangeFeed changes = request.changes().open(reading);
    // The periods between cannot be read under settings that they did not have.

    List<PeriodPlan> periods =
        new ArrayList<>(
            changes.plan(
                !incompatibleChanges.isEmpty()
                        || (table.first().checks().isEmpty() && !request.changes().readsLog())
                    ? List.of(last)
                    : all,
                rebuild ? null : previous,
                drift.needsReload()
                    || !choices.notes().isEmpty()
                    || (kept != null && lacksRows(kept))));
    periods.set(0, periods.get(0).with(drift.shards()));
    SyncPlan plan =
        new SyncPlan(
            request,
            catalog.target(),
            table,
            reading,
            changes,
            layout,
            periods,
            kept != null ? kept : emptyBase(snapshot, result.rules().withAddedColumns(keptColumns)),
            !rebuild && choices.changesRows() ? choices : null,
            snapshot,
            increment,
            keptColumns,
            rebuild ? List.of() : drift.added(),
            previous,
            rebuild);
    checkIncrementsAreOurs(plan);
    return plan;
  }

  private MergeBase emptyBase(FileLayout files, MergeRules rules) {
    return new MergeBase(files.empty(catalog.target().snapshots().location()), rules);
  }

  /**
   * A column whose type has just changed in the source may widen in Hive, and a masked one is text.
   * The others take Hive's type.
   */
  private List<String> convertible(List<String> retyped) {
    return table().mapping().columns().stream()
        .filter(column -> !column.isMasked() && !retyped.contains(column.name()))
        .map(SourceColumn::name)
        .toList();
  }

  /**
   * Returns the stored columns as they will be under the user's choices, and in a format that may
   * hold times in another way.
   */
  private Schema storedColumns(MergeBase base) {
    Schema stored = choices.cleaner().schema(base.data().schema());
    if (base.data().format().isSameKind(format)) {
      return stored;
    }
    Schema source = table().schema();
    ColumnType time =
        format.storedType(
            ColumnType.of(
                format.int96Zone() == null
                    ? ColumnType.Kind.TIMESTAMP_UTC
                    : ColumnType.Kind.TIMESTAMP_INT96));
    return new Schema(
        stored.columns().stream()
            .map(
                column -> {
                  int index = source.indexOf(column.name());
                  ColumnType wanted =
                      index >= 0 && WallClocks.isTime(source.type(index))
                          ? source.type(index)
                          : time;
                  return WallClocks.differ(column.type(), wanted)
                      ? new Column(column.name(), wanted)
                      : column;
                })
            .toList());
  }

  /** Returns the columns that merges add, and those that only Hive has, such as an audit column. */
  private List<String> keptColumns(MergeBase merged, Schema snapshot) {
    // A column that the source has dropped is not kept, and one that holds marks has its own rules.

    Stream<String> ofHive =
        catalog.snapshotTable().isEmpty()
            ? Stream.empty()
            : snapshot.names().stream()
                .filter(name -> was == null || merged.data().schema().indexOf(name) < 0)
                .filter(
                    name ->
                        merged.rules().marks().keySet().stream().noneMatch(name::equalsIgnoreCase));
    return Stream.concat(merged.rules().addedColumns().stream(), ofHive)
        .filter(name -> table().schema().indexOf(name) < 0 && snapshot.indexOf(name) >= 0)
        .distinct()
        .toList();
  }

  /**
   * True if the source may have old rows that the snapshot should hold and does not. It says why.
   */
  private boolean lacksRows(MergeBase base) {
    String leftOut = base.rules().deleteWhen();
    String reason;
    if (leftOut != null && !leftOut.equals(request.policy().rules().deleteWhen())) {
      reason = "--delete-when was " + Words.quoted(leftOut) + " and has changed";
    } else if (was == null
        && base.data().files().stream().allMatch(file -> file.rows() == 0 || file.bytes() == 0)) {
      reason = base.data().directory() + " has no rows";
    } else if (table().shards().stream()
        .anyMatch(shard -> shard.hasRows(requireNonNull(previous()).lostInfinity(shard)))) {
      reason = "an earlier release stored NULL for infinity";
    } else {
      return false;
    }
    reporter().warning(Warning.RELOAD, "Every row is read again, because " + reason + ".");
    return true;
  }

  private MergeBase preview(Schema columns, MergeRules before, SyncPeriod period) {
    FileLayout files = new FileLayout(format, columns);
    return MergePreview.of(
        emptyBase(
            files,
            before.withAddedColumns(
                before.addedColumns().stream()
                    .filter(name -> columns.indexOf(name) >= 0)
                    .toList())),
        table().inLayout(files).schema(),
        request.policy().spec(table().key(), period.day(), true));
  }

  private static void checkIncrementsAreOurs(SyncPlan plan) throws IOException {
    for (PeriodPlan period : plan.rebuild() ? List.<PeriodPlan>of() : plan.periods()) {
      Table increments = requireNonNull(plan.target().increments());
      PeriodPartition place = plan.incrementOf(period);
      if (increments.isFinished(place)
          && increments.read(place).map(found -> found.provenance().day()).isEmpty()) {
        throw new LadleException(
            place.location()
                + " holds data that ladle sync did not write. Stop the job that writes it and move"
                + " it away, or choose another --increment-dir.");
      }
    }
  }
}

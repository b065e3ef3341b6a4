package dev.ladle.pipeline.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.catalog.HiveTable;
import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.FileLayout;
import dev.ladle.common.dataset.WallClocks;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.Int96Zones;
import dev.ladle.common.format.registry.Formats;
import dev.ladle.common.manifest.MergeRules;
import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.table.DayLayout;
import dev.ladle.common.table.DayPartition;
import dev.ladle.common.table.Table;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.merger.merge.MergeBase;
import dev.ladle.merger.merge.MergePreview;
import dev.ladle.pipeline.changes.ChangeSource;
import dev.ladle.pipeline.changes.PeriodPlan;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a request with the table and its latest snapshot. It writes nothing. */
final class SyncPlanner {
  private final SyncRequest request;
  private final List<SourceServer> servers;
  private final SyncCatalog catalog;
  private final SyncTarget target;
  private final RunContext context;
  private final Reporter reporter;
  private final @Nullable LatestSnapshot previous;
  private final Provenance.@Nullable Source was;
  private final Zone zone;

  SyncPlanner(
      SyncRequest request, List<SourceServer> servers, SyncCatalog catalog, RunContext context)
      throws IOException {
    this.request = request;
    this.servers = servers;
    this.catalog = catalog;
    this.target = catalog.target();
    this.context = context;
    this.reporter = context.reporter();
    previous = LatestSnapshot.find(target.snapshots());
    was = previous == null ? null : previous.source();
    ZoneId asked = request.timing().zone();
    // The manifest's zone cannot settle a disagreement, because a server may have joined since.
    Zone now = Zone.among(servers.stream().map(SourceServer::zone).toList(), asked);
    zone =
        asked != null || was == null || was.timeZone() == null
            ? now
            : now.unless(ZoneId.of(was.timeZone()));
  }

  /** Returns empty if the day is finished and another tool wrote it. A plan may have no nights. */
  Optional<SyncPlan> plan() throws IOException {
    List<LocalDate> days =
        SyncCalendar.days(request, target, previous, SourceServer.clock(servers), zone);
    warnOfUnfinishedDays();
    if (days.isEmpty() && was == null) {
      return Optional.empty();
    }
    MergeBase old =
        previous == null
            ? null
            : previous.open(catalog.describe(previous, request.storing().foreign()));
    HiveTable declared = catalog.snapshotTable().orElse(null);
    FileFormat format = format(old == null ? Formats.DEFAULT : old.data().format(), declared);
    ValueStyle.Timestamps timestamps = timestamps(old);
    format = format.withInt96Zone(timestamps == ValueStyle.Timestamps.INT96 ? zone.name() : null);
    SourceTable table =
        SourceTable.open(
                servers.stream().map(SourceServer::database).toList(),
                request.source(),
                SourceTable.style(format, timestamps, zone))
            .withVersions()
            .withMaxLengths(catalog.maxLengths());
    SettingChanges settings =
        previous == null
            ? SettingChanges.NONE
            : SettingChanges.between(previous, table, format, declared != null, request);
    if (!days.isEmpty()) {
      return Optional.of(planPeriods(days, table, format, old, settings));
    }
    refuseUnlessFull(settings.changes());
    MergeBase base = requireNonNull(old);
    FileLayout fileLayout = FileLayout.of(base.data());
    List<String> added = base.rules().addedColumns();
    return Optional.of(
        new SyncPlan(
            request,
            target,
            table,
            changes(table),
            layout(),
            List.of(),
            base,
            fileLayout,
            catalog.incrementLayout(
                table, fileLayout.without(added), layout(), table.schema().names()),
            added,
            List.of(),
            previous,
            false));
  }

  /** A Hive table that exists overrules the options, which overrule the latest snapshot. */
  private FileFormat format(FileFormat latest, @Nullable HiveTable declared) {
    if (declared == null) {
      return request.storing().format().apply(latest);
    }
    FileFormat asked = request.storing().format().apply(declared.formatFor(latest));
    FileFormat format = declared.formatFor(asked);
    if (!format.withInt96Zone(null).equals(asked.withInt96Zone(null))) {
      reporter.notice(
          "Writing %s as the Hive table %s declares it, whatever the format options say.",
          format.name(), declared.name());
    }
    return format;
  }

  private ChangeSource changes(SourceTable table) {
    return request
        .changes()
        .open(
            new ChangeSource.Request(
                table,
                servers,
                request.timing(),
                request.reading(),
                request.policy().deletes(),
                target.snapshots(),
                context));
  }

  /** Returns the day that the request asks for. */
  LocalDate day() throws IOException {
    return SyncCalendar.lastDay(request, SourceServer.clock(servers), zone);
  }

  private void warnOfUnfinishedDays() throws IOException {
    for (DayPartition partition :
        target
            .snapshots()
            .days()
            .tailMap(previous == null ? LocalDate.MIN : previous.day(), false)
            .values()) {
      if (!partition.location().list().isEmpty()) {
        reporter.warning(Warning.LEFTOVER_FILES, 
            partition.location()
                + " has no rows, only files that a job left behind, so it is not a finished day.");
      }
    }
  }

  private ValueStyle.Timestamps timestamps(@Nullable MergeBase old) {
    if (request.storing().timestamps() != null) {
      return request.storing().timestamps();
    }
    if (was != null) {
      return SourceTable.timestamps(was);
    }
    Schema stored =
        old == null || !old.data().format().holdsInstants()
            ? new Schema(List.of())
            : old.data().schema();
    boolean int64 =
        stored.columns().stream()
            .anyMatch(
                column ->
                    column.type().isInstant() || column.type().kind() == ColumnType.Kind.TIMESTAMP);
    boolean int96 = Int96Zones.appliesTo(stored) || (catalog.isUsed() && !int64);
    return int96 ? ValueStyle.Timestamps.INT96 : ValueStyle.Timestamps.INT64;
  }

  private DayLayout layout() {
    DayLayout layout =
        target.layout(previous == null ? DayLayout.DEFAULT : previous.partition().layout());
    if (previous != null && !layout.equals(previous.partition().layout())) {
      throw new LadleException(
          "The latest snapshot is "
              + previous.location()
              + ", and one table cannot mix layouts. Leave out --partition-column and --dt-format,"
              + " or start new directories.");
    }
    return layout;
  }

  private SyncPlan planPeriods(
      List<LocalDate> allDays,
      SourceTable table,
      FileFormat format,
      @Nullable MergeBase old,
      SettingChanges settings)
      throws IOException {
    SchemaDrift drift =
        new SchemaDrift(
            old == null || settings.rebuild()
                ? table.schema()
                : columnsIn(format, old.data(), table),
            settings.rebuild() ? null : was,
            table);
    List<String> incompatibleChanges = new ArrayList<>(settings.changes());
    incompatibleChanges.addAll(drift.incompatibleChanges());
    LocalDate last = allDays.get(allDays.size() - 1);
    request.policy().check(table);
    if (old != null && request.storing().failsOnSchemaChange()) {
      refuseSchemaChange(
          settings.rebuild() ? new SchemaDrift(old.data().schema(), was, table) : drift, settings);
    }
    request
        .policy()
        .checkRulesMatch(
            table, was == null || old == null ? Map.of() : old.rules().columnRules(), reporter);
    MergeBase kept =
        old == null || settings.rebuild() || drift.needsRebuild()
            ? null
            : request.policy().adopt(old);
    MergeBase result =
        kept == null
            ? null
            : preview(table, new FileLayout(format, drift.columns()), kept.rules(), last);
    if (result != null
        && kept != null
        && !new FileLayout(format, columnsIn(format, kept.data(), table))
            .fitsByName(
                catalog.snapshotLayout(
                    table, FileLayout.of(result.data()), layout(), drift.added()))) {
      incompatibleChanges.add("its Hive table declares other types");
      kept = null;
    }
    refuseUnlessFull(incompatibleChanges);
    boolean rebuild = kept == null;
    if (rebuild || result == null) {
      result = preview(table, new FileLayout(format, table.schema()), MergeRules.PLAIN, last);
    }
    if (rebuild && previous != null && old != null) {
      new RebuildGuard(request, previous, old, context)
          .check(table, String.join("; ", incompatibleChanges));
    }
    announce(drift, incompatibleChanges, rebuild);
    // A column whose type has just changed in the source may widen in Hive. The others keep Hive's
    // type.

    List<String> convertible =
        table.schema().names().stream().filter(name -> !drift.retyped().contains(name)).toList();
    FileLayout snapshot =
        catalog.snapshotLayout(
            table, FileLayout.of(result.data()), layout(), rebuild ? convertible : drift.added());
    List<String> keptColumns = keptColumns(result, snapshot.schema(), table);
    FileLayout increment =
        catalog.incrementLayout(table, snapshot.without(keptColumns), layout(), convertible);
    // The days between cannot be read under settings that they did not have.
    List<LocalDate> days =
        !incompatibleChanges.isEmpty() || table.first().checks().isEmpty()
            ? List.of(last)
            : allDays;
    ChangeSource changes = changes(table);
    List<PeriodPlan> periods =
        changes.plan(
            days,
            rebuild ? null : previous,
            drift.needsReload() || (kept != null && lacksRows(kept)));
    MergeBase base =
        kept != null
            ? kept
            : new MergeBase(
                snapshot.empty(target.snapshots().location()),
                result.rules().withAddedColumns(keptColumns));
    SyncPlan plan =
        new SyncPlan(
            request,
            target,
            table,
            changes,
            layout(),
            periods,
            base,
            snapshot,
            increment,
            keptColumns,
            rebuild ? List.of() : drift.added(),
            previous,
            rebuild);
    checkIncrementsAreOurs(plan);
    return plan;
  }

  /**
   * Returns the stored columns as they will be in this format, which may hold times in another way.
   */
  private static Schema columnsIn(FileFormat format, Dataset old, SourceTable table) {
    if (old.format().isSameKind(format)) {
      return old.schema();
    }
    Schema source = table.schema();
    ColumnType time =
        format.storedType(
            ColumnType.of(
                format.int96Zone() == null
                    ? ColumnType.Kind.TIMESTAMP_UTC
                    : ColumnType.Kind.TIMESTAMP_INT96));
    return new Schema(
        old.schema().columns().stream()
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
  private List<String> keptColumns(MergeBase merged, Schema snapshot, SourceTable table) {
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
        .filter(name -> table.schema().indexOf(name) < 0)
        .distinct()
        .toList();
  }

  /** True if MySQL may have old rows that the snapshot should hold and does not. It says why. */
  private boolean lacksRows(MergeBase old) {
    String leftOut = old.rules().deleteWhen();
    String reason;
    if (leftOut != null && !leftOut.equals(request.policy().rules().deleteWhen())) {
      reason = "--delete-when was " + Words.quoted(leftOut) + " and has changed";
    } else if (was == null
        && old.data().files().stream().allMatch(file -> file.rows() == 0 || file.bytes() == 0)) {
      reason = old.data().directory() + " has no rows";
    } else {
      return false;
    }
    reporter.warning(Warning.RELOAD, "Every row is read again, because " + reason + ".");
    return true;
  }

  private MergeBase preview(
      SourceTable table, FileLayout fileLayout, MergeRules before, LocalDate day) {
    MergeBase empty = new MergeBase(fileLayout.empty(target.snapshots().location()), before);
    return MergePreview.of(
        empty, table.inLayout(fileLayout).schema(), request.policy().spec(table.key(), day, true));
  }

  private void refuseUnlessFull(List<String> changes) {
    if (!changes.isEmpty() && !request.timing().full()) {
      throw new LadleException(
          "Cannot go on from %s: %s. Change that back, or add --full to read every row again.",
          requireNonNull(previous).location(), String.join("; ", changes));
    }
  }

  private static void refuseSchemaChange(SchemaDrift drift, SettingChanges settings) {
    List<String> needFull =
        Stream.concat(drift.incompatibleChanges().stream(), settings.ofTable().stream()).toList();
    if (!drift.changes().isEmpty() || !needFull.isEmpty()) {
      throw new LadleException(
          "The table has changed: %s. To follow it, run once with --on-schema-change evolve%s",
          Stream.concat(drift.changes().stream(), needFull.stream()).collect(joining("; ")),
          needFull.isEmpty() ? "." : " and --full.");
    }
  }

  private void announce(SchemaDrift drift, List<String> incompatibleChanges, boolean rebuild) {
    if (previous == null) {
      return;
    }
    if (rebuild) {
      if (!request.timing().full()) {
        throw new IllegalStateException("only --full may start a snapshot afresh");
      }
      reporter.warning(Warning.ROWS_DISCARDED, 
          "Starting the snapshot afresh, because "
              + String.join("; ", incompatibleChanges)
              + ". Earlier partitions stay.");
      return;
    }
    if (was == null) {
      reporter.notice(
          "Going on from %s, which is taken to hold every change before %s. ladle verify can check"
              + " the result.",
          previous.location(), zone.show(previous.completeUntil(zone)));
    }
    String reload =
        drift.needsReload()
            ? " Every row is read again, so that old rows get their true values."
            : "";
    if (!drift.changes().isEmpty()) {
      reporter.warning(Warning.SCHEMA_CHANGE, 
          "The table has changed: "
              + String.join("; ", drift.changes())
              + "."
              + (drift.notes().isEmpty() ? reload : ""));
    }
    if (!drift.notes().isEmpty()) {
      reporter.warning(Warning.SCHEMA_CHANGE, 
          "Since "
              + previous.location().name()
              + ", "
              + String.join("; ", drift.notes())
              + "."
              + reload);
    }
  }

  private static void checkIncrementsAreOurs(SyncPlan plan) throws IOException {
    for (PeriodPlan period : plan.rebuild() ? List.<PeriodPlan>of() : plan.periods()) {
      Table increments = plan.target().increments();
      DayPartition day = plan.incrementOf(period);
      if (increments.isFinished(day)
          && increments.read(day).map(found -> found.provenance().day()).isEmpty()) {
        throw new LadleException(
            day.location()
                + " holds data that ladle sync did not write. Stop the job that writes it and move"
                + " it away, or choose another --increment-dir.");
      }
    }
  }
}

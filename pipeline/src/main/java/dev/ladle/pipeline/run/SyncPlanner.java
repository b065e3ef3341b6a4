package dev.ladle.pipeline.run;

import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.SyncCalendar;
import dev.ladle.pipeline.plan.SettingChanges;
import dev.ladle.pipeline.plan.ColumnWarnings;
import dev.ladle.pipeline.plan.ColumnChanges;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.WallClocks;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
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
  private final SyncCalendar calendar;

  SyncPlanner(
      SyncRequest request, List<SourceServer> servers, SyncCatalog catalog, RunContext context)
      throws IOException {
    this.servers = servers;
    this.catalog = catalog;
    this.target = catalog.target();
    this.context = context;
    this.reporter = context.reporter();
    previous = LatestSnapshot.find(target.snapshots());
    was = previous == null ? null : previous.source();
    this.request = request.following(previous);
    ZoneId asked = request.timing().zone();
    // The manifest's zone cannot settle a disagreement, because a server may have joined since.

    Zone now = Zone.among(servers.stream().map(SourceServer::zone).toList(), asked);
    zone =
        asked != null || was == null || was.timeZone() == null
            ? now
            : now.unless(ZoneId.of(was.timeZone()));
    calendar = new SyncCalendar(this.request, target, previous, SourceServer.clock(servers), zone);
  }

  /** Returns the period that the request asks for. */
  SyncPeriod lastPeriod() {
    return calendar.last();
  }

  /**
   * Returns empty if the period is finished and another tool wrote it. A plan may have no periods.
   */
  Optional<SyncPlan> plan() throws IOException {
    List<SyncPeriod> periods = calendar.periods();
    target.snapshots().checkUntouched(request.timing().full(), reporter);
    warnOfUnfinishedPeriods();
    if (periods.isEmpty() && was == null) {
      return Optional.empty();
    }
    // Only a merge reads another tool's rows, so only a merge needs them described.

    MergeBase old =
        previous == null || (previous.manifest() == null && request.mode() != SyncMode.MERGE)
            ? null
            : previous.open(catalog.describe(previous, request.storing().foreign()));
    HiveTable declared = catalog.snapshotTable().orElse(null);
    ValueStyle.Timestamps timestamps = timestamps(old);
    boolean converts =
        old != null
            && target.snapshots().sharesFiles()
            && !old.data().format().isSameKind(Formats.DEFAULT);
    FileFormat format =
        format(old == null || converts ? Formats.DEFAULT : old.data().format(), declared)
            .withInt96Zone(timestamps == ValueStyle.Timestamps.INT96 ? zone.name() : null);
    ColumnRequest columns = request.source().columns().knowing(knownColumns(old, declared));
    SourceTable table =
        SourceTable.open(
                servers.stream().map(SourceServer::database).toList(),
                request.source().withColumns(columns),
                SourceTable.style(format, timestamps, zone))
            .withVersions()
            .withMaxLengths(catalog.maxLengths());
    target
        .snapshots()
        .checkAccepts(new FileLayout(format, table.schema()), calendar.layout(), request.mode());
    columns =
        columns.withChoices(
            ColumnWarnings.applicable(table, columns.choices(), was, old, request.shared()));
    table = table.withChoices(columns.choices());
    Schema stored = old == null ? new Schema(List.of()) : old.data().schema();
    ColumnWarnings.report(table, columns, was, stored, reporter);
    ChangeFeed.Request reading =
        new ChangeFeed.Request(
            table,
            servers,
            request.timing(),
            request.reading(),
            request.policy().deletes(),
            target.snapshots(),
            context);
    ColumnChanges choices = new ColumnChanges(stored, was, table, columns);
    Provenance.Source before = was == null ? null : choices.apply(was);
    SettingChanges settings =
        previous == null
            ? SettingChanges.NONE
            : SettingChanges.between(
                previous, before, table, format, declared != null || converts, request);
    SnapshotPlanner planner =
        new SnapshotPlanner(
            request, catalog, calendar, reading, format, old, before, choices, settings);
    SyncPlan plan =
        periods.isEmpty() && request.mode() != SyncMode.APPEND
            ? planner.finished()
            : request.mode() == SyncMode.MERGE
                ? planner.merging(periods)
                : planner.unmerged(periods);
    request
        .gates()
        .checkSuit(
            new FileLayout(plan.snapshot().format(), table.inLayout(plan.snapshot()).schema()));
    choices.warnOfClearValues(
        target.tables(), request.mode() == SyncMode.MERGE ? periods : List.of(), reporter);
    return Optional.of(plan);
  }

  /**
   * Returns the columns that {@code --new-columns} does not take for new, under the names that they
   * now get.
   */
  private @Nullable List<String> knownColumns(
      @Nullable MergeBase old, @Nullable HiveTable declared) {
    ColumnChoices now = request.source().columns().choices();
    if (was != null) {
      return was.mysqlTypes().keySet().stream()
          .map(name -> now.storedName(was.choices().sourceName(name)))
          .toList();
    }
    return declared != null
        ? declared.whole().schema().names()
        : old == null ? null : old.data().schema().names();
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

  private void warnOfUnfinishedPeriods() throws IOException {
    for (PeriodPartition partition :
        target
            .snapshots()
            .periods()
            .tailMap(previous == null ? SyncPeriod.of(LocalDate.MIN) : previous.period(), false)
            .values()) {
      if (!partition.location().list().isEmpty()) {
        reporter.warning(
            Warning.LEFTOVER_FILES,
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
    boolean int64 = stored.columns().stream().anyMatch(column -> WallClocks.isTime(column.type()));
    return Int96Zones.appliesTo(stored)
            || (catalog.isUsed() && !int64 && !target.snapshots().sharesFiles())
        ? ValueStyle.Timestamps.INT96
        : ValueStyle.Timestamps.INT64;
  }
}

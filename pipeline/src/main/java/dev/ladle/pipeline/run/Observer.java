package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.plan.FileChoice;
import dev.ladle.pipeline.plan.HiveLayouts;
import dev.ladle.pipeline.plan.Observation;
import dev.ladle.pipeline.plan.RememberedSettings;
import dev.ladle.pipeline.plan.SyncCalendar;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads all that the planner needs from the copy, the source and Hive. It writes nothing. */
final class Observer {
  private final SyncRequest request;
  private final List<SourceServer> servers;
  private final SyncCatalog catalog;
  private final TableState state;
  private final @Nullable LatestSnapshot previous;
  private final Provenance.@Nullable Source was;
  private final Zone zone;
  private final SyncCalendar calendar;

  Observer(SyncRequest asked, List<SourceServer> servers, SyncCatalog catalog) throws IOException {
    this.servers = servers;
    this.catalog = catalog;
    state = catalog.target().snapshots().state();
    previous = LatestSnapshot.of(state);
    was = previous == null ? null : previous.source();
    request = asked.following(previous);
    ZoneId chosen = request.timing().zone();
    // The manifest's zone cannot settle a disagreement, because a server may have joined since.
    Zone now = Zone.among(servers.stream().map(SourceServer::zone).toList(), chosen);
    zone =
        chosen != null || was == null || was.timeZone() == null
            ? now
            : now.unless(ZoneId.of(was.timeZone()));
    calendar =
        new SyncCalendar(request, catalog.target(), previous, SourceServer.clock(servers), zone);
  }

  TableState state() {
    return state;
  }

  /** Returns the period that the request asks for. */
  SyncPeriod lastPeriod() {
    return calendar.last();
  }

  /** Returns empty if the period is finished and another tool wrote it. */
  Optional<Observation> observe(Reporter reporter) throws IOException {
    Table snapshots = state.table();
    List<SyncPeriod> periods = periods();
    Optional<MergeBase> shared = Optional.empty();
    if (previous == null) {
      snapshots.checkUntouched(request.timing().full(), reporter);
    } else {
      shared = new OldSide(request, previous, reporter).find();
    }
    warnOfUnfinishedPeriods(reporter);
    if (periods.isEmpty() && was == null) {
      return Optional.empty();
    }
    if (previous != null && was == null && request.mode() == SyncMode.MERGE) {
      RememberedSettings.checkNoMasksBehind(state);
    }
    HiveLayouts hive = catalog.layouts();
    // Only a merge reads another tool's rows, so only a merge needs them described.
    MergeBase old =
        previous == null || (previous.manifest() == null && request.mode() != SyncMode.MERGE)
            ? null
            : shared.isPresent()
                ? shared.get()
                : previous.open(catalog.describe(previous, request.storage().foreign()));
    FileChoice files = FileChoice.of(request.storage(), was, old, hive, snapshots.format(), zone);
    if (files.overrulesOptions()) {
      reporter.notice(
          "Writing %s as the Hive table %s declares it, whatever the format options say.",
          files.format().name(), requireNonNull(hive.snapshotTable()).name());
    }
    ColumnRequest columns =
        request.source().columns().knowing(knownColumns(old, hive.snapshotTable()));
    SourceTable table =
        SourceTable.open(
                servers.stream().map(SourceServer::database).toList(),
                request.source().withColumns(columns),
                SourceTable.style(files.format(), files.timestamps(), zone))
            .withVersions()
            .withMaxLengths(hive.maxLengths());
    snapshots.checkAccepts(
        new FileLayout(files.format(), table.schema()), calendar.layout(), request.mode());
    columns = columns.withChoices(applicable(table, columns.choices(), old));
    String lackingRows =
        previous != null && request.mode() == SyncMode.MERGE && !periods.isEmpty()
            ? lackingRows(previous, table)
            : null;
    return Optional.of(
        new Observation(
            request,
            snapshots.location(),
            previous,
            old,
            calendar.layout(),
            periods,
            table.withChoices(columns.choices()),
            columns,
            files.format(),
            files.imposed(),
            hive,
            lackingRows,
            SourceChanges.NONE,
            null));
  }

  private static @Nullable String lackingRows(LatestSnapshot latest, SourceTable table)
      throws IOException {
    Manifest manifest = latest.manifest();
    if (manifest != null
        && (manifest.provenance().erasedAt() != null || latest.log() != null)
        && Erasure.readAll(latest.table()).stream()
            .anyMatch(
                erasure ->
                    manifest.provenance().startedAt().toString().equals(erasure.lacking()))) {
      return "an erasure has removed rows that the source still has in another state";
    }
    return table.shards().stream().anyMatch(shard -> shard.hasRows(latest.lostInfinity(shard)))
        ? "an earlier release stored NULL for infinity"
        : null;
  }

  private List<SyncPeriod> periods() throws IOException {
    PeriodPartition asked = state.periods().get(calendar.last());
    Table increments = catalog.target().increments();
    return calendar.periods(
        asked != null && !asked.equals(state.latest()) && state.table().isFinished(asked),
        previous == null && increments != null ? increments.state() : null);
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
          .map(name -> now.storedName(requireNonNull(was).choices().sourceName(name)))
          .toList();
    }
    return declared != null
        ? declared.whole().schema().names()
        : old == null ? null : old.data().schema().names();
  }

  /** Leaves out the masks and exclusions that are meant for other tables. */
  private ColumnChoices applicable(
      SourceTable table, ColumnChoices choices, @Nullable MergeBase old) throws IOException {
    List<String> others = new ArrayList<>();
    for (String name : choices.hiddenNames()) {
      if (table.first().relation().find(choices.storedName(name)).isEmpty()
          && (was == null || !was.choices().hiddenNames().contains(name))
          && (old == null || old.data().schema().indexOf(name) < 0)
          && request.shared().isUsedElsewhere(name)) {
        others.add(name);
      }
    }
    return others.isEmpty() ? choices : choices.without(others);
  }

  private void warnOfUnfinishedPeriods(Reporter reporter) throws IOException {
    for (PeriodPartition place :
        (previous == null ? state.periods() : state.periods().tailMap(previous.period(), false))
            .values()) {
      if (!place.location().list().isEmpty()) {
        reporter.warning(
            Warning.LEFTOVER_FILES,
            place.location()
                + " has no rows, only files that a job left behind, so it is not a finished day.");
      }
    }
  }
}

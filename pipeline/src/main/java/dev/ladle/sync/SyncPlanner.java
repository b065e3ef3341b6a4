package dev.ladle.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.mapping.ValueStyle;
import dev.ladle.merge.Base;
import dev.ladle.merge.MergePreview;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.ColumnType;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import dev.ladle.table.DayLayout;
import dev.ladle.table.DayTable;
import dev.ladle.table.SourceTable;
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
  private final List<Server> servers;
  private final Registry registry;
  private final Reporter reporter;
  private final @Nullable Prior prior;
  private final Provenance.@Nullable Source was;
  private final Zone zone;

  SyncPlanner(SyncRequest request, List<Server> servers, Registry registry, Reporter reporter)
      throws IOException {
    this.request = request;
    this.servers = servers;
    this.registry = registry;
    this.reporter = reporter;
    prior = Prior.find(request.target().snapshots());
    was = prior == null ? null : prior.source();
    ZoneId asked = request.timing().zone();
    // The manifest's zone settles no disagreement: a server may have joined since.
    Zone now = Zone.among(servers.stream().map(Server::zone).toList(), asked);
    zone =
        asked != null || was == null || was.timeZone() == null
            ? now
            : now.unless(ZoneId.of(was.timeZone()));
  }

  /** Empty if the day is finished and another tool wrote it. A plan may have no nights. */
  Optional<SyncPlan> plan() throws IOException {
    List<LocalDate> days = Calendar.days(request, prior, Server.clock(servers), zone);
    warnOfUnfinishedDays();
    if (days.isEmpty() && was == null) {
      return Optional.empty();
    }
    Base old =
        prior == null
            ? null
            : Base.open(
                prior.location(), "The snapshot", registry.describe(request.storing().foreign()));
    ValueStyle.Timestamps timestamps = timestamps(old);
    FileFormat format =
        request.storing().format().apply(old == null ? FileFormat.PARQUET : old.data().format());
    format =
        format.withInt96Zone(
            format.isParquet() && timestamps == ValueStyle.Timestamps.INT96 ? zone.name() : null);
    SourceTable table =
        SourceTable.open(
                servers.stream().map(Server::database).toList(),
                request.source(),
                SourceTable.style(format, timestamps, zone))
            .withVersions(shard -> Server.of(shard, servers).versions().of(shard.relation()));
    SettingChanges settings =
        prior == null ? SettingChanges.NONE : SettingChanges.between(prior, table, format, request);
    if (!days.isEmpty()) {
      return Optional.of(planNights(days, table, format, old, settings));
    }
    refuseUnlessFull(settings.changes());
    Base base = requireNonNull(old);
    Form form = new Form(base.data().format(), base.data().schema());
    return Optional.of(
        new SyncPlan(
            request,
            table,
            layout(),
            List.of(),
            base,
            form,
            registry.incrementForm(table, form.without(base.merging().addedColumns()), layout()),
            List.of(),
            prior,
            false));
  }

  /** The day that the request asks for. */
  LocalDate day() throws IOException {
    return Calendar.lastDay(request, Server.clock(servers), zone);
  }

  private void warnOfUnfinishedDays() throws IOException {
    for (DayTable.Partition partition :
        request
            .target()
            .snapshots()
            .partitions()
            .tailMap(prior == null ? LocalDate.MIN : prior.day(), false)
            .values()) {
      if (!partition.location().list().isEmpty()) {
        reporter.warning(
            partition.location()
                + " has no rows, only files that a job left behind, so it is not a finished day.");
      }
    }
  }

  private ValueStyle.Timestamps timestamps(@Nullable Base old) {
    if (request.storing().timestamps() != null) {
      return request.storing().timestamps();
    }
    if (was != null) {
      return SourceTable.timestamps(was);
    }
    boolean int96 =
        old == null
            ? registry.isHive()
            : old.data().schema().columns().stream()
                .anyMatch(column -> column.type().kind() == ColumnType.Kind.TIMESTAMP_INT96);
    return int96 ? ValueStyle.Timestamps.INT96 : ValueStyle.Timestamps.INT64;
  }

  private DayLayout layout() {
    DayLayout layout =
        request.target().layout(prior == null ? DayLayout.DEFAULT : prior.partition().layout());
    if (prior != null && !layout.equals(prior.partition().layout())) {
      throw new LadleException(
          "The latest snapshot is "
              + prior.location()
              + ", and one table cannot mix layouts. Leave out --partition-column and --dt-format,"
              + " or start new directories.");
    }
    return layout;
  }

  private SyncPlan planNights(
      List<LocalDate> allDays,
      SourceTable table,
      FileFormat format,
      @Nullable Base old,
      SettingChanges settings)
      throws IOException {
    SchemaDrift drift =
        new SchemaDrift(
            old == null || settings.afresh() ? table.schema() : old.data().schema(),
            settings.afresh() ? null : was,
            table);
    List<String> obstacles = new ArrayList<>(settings.changes());
    obstacles.addAll(drift.obstacles());
    LocalDate last = allDays.get(allDays.size() - 1);
    request.policy().check(table);
    if (old != null && request.storing().failsOnSchemaChange()) {
      refuseSchemaChange(
          settings.afresh() ? new SchemaDrift(old.data().schema(), was, table) : drift, settings);
    }
    request
        .policy()
        .checkRulesMatch(
            table, was == null || old == null ? Map.of() : old.merging().rules(), reporter);
    Base kept =
        old == null || settings.afresh() || drift.startsAfresh()
            ? null
            : request.policy().adopt(old);
    Base result =
        kept == null
            ? null
            : preview(table, new Form(format, drift.columns()), kept.merging(), last);
    if (result != null
        && !formOf(result).growsInto(registry.snapshotForm(table, formOf(result), layout()))) {
      obstacles.add("its Hive table declares other types or another order of columns");
      kept = null;
    }
    refuseUnlessFull(obstacles);
    boolean afresh = kept == null;
    if (afresh || result == null) {
      result = preview(table, new Form(format, table.schema()), Provenance.Merging.PLAIN, last);
    }
    if (afresh && prior != null && old != null) {
      new FreshStart(request, prior, old, reporter).check(table, String.join("; ", obstacles));
    }
    announce(drift, obstacles, afresh);
    Form snapshot = registry.snapshotForm(table, formOf(result), layout());
    Form increment =
        registry.incrementForm(
            table, formOf(result).without(result.merging().addedColumns()), layout());
    // The days between cannot be read under settings that they did not have.
    List<LocalDate> days =
        !obstacles.isEmpty() || table.first().checks().isEmpty() ? List.of(last) : allDays;
    List<Night> nights =
        new Windows(table, servers, request.timing())
            .plan(
                days,
                afresh ? null : prior,
                drift.needsReload() || (kept != null && lacksRows(kept)));
    Base base =
        kept != null
            ? kept
            : new Base(snapshot.empty(request.target().snapshots().directory()), result.merging());
    SyncPlan plan =
        new SyncPlan(
            request,
            table,
            layout(),
            nights,
            base,
            snapshot,
            increment,
            afresh ? List.of() : drift.added(),
            prior,
            afresh);
    checkIncrementsAreOurs(plan);
    return plan;
  }

  /** Whether MySQL may have old rows that the snapshot should hold and does not. It says why. */
  private boolean lacksRows(Base old) {
    String leftOut = old.merging().deleteWhen();
    String reason;
    if (leftOut != null && !leftOut.equals(request.policy().deleteWhen())) {
      reason = "--delete-when was " + Words.quoted(leftOut) + " and has changed";
    } else if (was == null
        && old.data().files().stream().allMatch(file -> file.rows() == 0 || file.bytes() == 0)) {
      reason = old.data().directory() + " has no rows";
    } else {
      return false;
    }
    reporter.warning("Every row is read again, because " + reason + ".");
    return true;
  }

  private Base preview(SourceTable table, Form form, Provenance.Merging before, LocalDate day) {
    Base empty = new Base(form.empty(request.target().snapshots().directory()), before);
    return MergePreview.of(
        empty, form.reading(table).schema(), request.policy().rules(table.key(), day, true));
  }

  private static Form formOf(Base base) {
    return new Form(base.data().format(), base.data().schema());
  }

  private void refuseUnlessFull(List<String> changes) {
    if (!changes.isEmpty() && !request.timing().full()) {
      throw new LadleException(
          "Cannot go on from "
              + requireNonNull(prior).location()
              + ": "
              + String.join("; ", changes)
              + ". Change that back, or add --full to read every row again.");
    }
  }

  private static void refuseSchemaChange(SchemaDrift drift, SettingChanges settings) {
    List<String> needFull =
        Stream.concat(drift.obstacles().stream(), settings.ofTable().stream()).toList();
    if (!drift.changes().isEmpty() || !needFull.isEmpty()) {
      throw new LadleException(
          "The table has changed: "
              + Stream.concat(drift.changes().stream(), needFull.stream()).collect(joining("; "))
              + ". To follow it, run once with --on-schema-change evolve"
              + (needFull.isEmpty() ? "." : " and --full."));
    }
  }

  private void announce(SchemaDrift drift, List<String> obstacles, boolean afresh) {
    if (prior == null) {
      return;
    }
    if (afresh) {
      if (!request.timing().full()) {
        throw new IllegalStateException("only --full may start a snapshot afresh");
      }
      reporter.warning(
          "Starting the snapshot afresh, because "
              + String.join("; ", obstacles)
              + ". Earlier partitions stay.");
      return;
    }
    if (was == null) {
      reporter.notice(
          "Going on from "
              + prior.location()
              + ", which is taken to hold every change before "
              + zone.show(prior.completeUntil(zone))
              + ". ladle verify can check the result.");
    }
    String reload =
        drift.needsReload()
            ? " Every row is read again, so that old rows get their true values."
            : "";
    if (!drift.changes().isEmpty()) {
      reporter.warning(
          "The table has changed: "
              + String.join("; ", drift.changes())
              + "."
              + (drift.notes().isEmpty() ? reload : ""));
    }
    if (!drift.notes().isEmpty()) {
      reporter.warning(
          "Since "
              + prior.location().name()
              + ", "
              + String.join("; ", drift.notes())
              + "."
              + reload);
    }
  }

  private static void checkIncrementsAreOurs(SyncPlan plan) throws IOException {
    for (Night night : plan.afresh() ? List.<Night>of() : plan.nights()) {
      Location increment = plan.incrementOf(night);
      if (DayTable.holdsData(increment)
          && Manifest.read(increment).map(manifest -> manifest.provenance().day()).isEmpty()) {
        throw new LadleException(
            increment
                + " holds data that ladle sync did not write. Stop the job that writes it and move"
                + " it away, or choose another --increment-dir.");
      }
    }
  }
}

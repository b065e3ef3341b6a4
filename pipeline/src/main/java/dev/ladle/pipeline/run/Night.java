package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.ChangeSet;
import dev.ladle.pipeline.feed.FollowedTable;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.plan.Observation;
import dev.ladle.pipeline.plan.Plan;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.AuditShare;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.ColumnIds;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan whose periods the feed has given their bounds. They end before the one that is {@code
 * asked} for if the columns change again.
 */
record Night(
    Observation seen,
    Plan plan,
    ChangeFeed feed,
    List<PeriodPlan> periods,
    SyncPeriod asked,
    SyncTarget target,
    List<SourceServer> servers,
    RunContext context) {
  SyncRequest request() {
    return seen.request();
  }

  SourceTable table() {
    return seen.table();
  }

  Plan.Shape shape() {
    return plan.shape();
  }

  Reporter reporter() {
    return context.reporter();
  }

  PeriodPartition snapshotOf(PeriodPlan period) {
    return target.snapshots().place(shape().layout(), period.when());
  }

  PeriodPartition incrementOf(PeriodPlan period) {
    return requireNonNull(target.increments()).place(shape().layout(), period.when());
  }

  /**
   * Returns the audit that may follow a period's read. Its day is the one on which the period ends.
   */
  AuditRequest audit(PeriodPlan period, @Nullable LatestSnapshot before, Instant startedAt)
      throws IOException {
    Instant clock = SourceServer.clock(servers);
    Manifest manifest = before == null ? null : before.manifest();
    FollowedTable followed = seen.followed();
    // Only a run's last period can be held against the source, and only in the columns that it has
    // now.
    boolean possible =
        period.last()
            && request().timing().first() == null
            && (followed == null || followed.atPresent());
    return new AuditRequest(
        possible ? request().audit() : AuditShare.OFF,
        manifest == null ? Audit.NONE : manifest.provenance().audit(),
        table().zone().show(Watermark.earlier(period.to().instant(), clock)).toLocalDate(),
        startedAt,
        request().timing().force() || new SwappedColumns(this).areSuspected());
  }

  /**
   * Returns what a read of every row makes of the audit. A resumed load is as old as its first
   * part.
   */
  Audit afterWholeRead(ChangeFeed.Changes changes, Instant startedAt) throws IOException {
    Instant complete = changes.forSnapshot().position().completeUntil();
    boolean resumed =
        !request().changes().readsLog() && complete.isBefore(changes.period().completeUntil());
    return Audit.ofWholeRead(
        resumed ? complete : startedAt,
        audit(changes.period(), null, startedAt).day(),
        changes.forSnapshot().data().rows());
  }

  /**
   * Describes a partition. Its window also covers that of an {@code earlier} run for the same
   * period.
   */
  Provenance provenance(
      ChangeFeed.Changes changes,
      Audit audit,
      @Nullable Partition earlier,
      Instant startedAt,
      List<Location> inputs) {
    PeriodPlan period = changes.period();
    ChangeSet rows = changes.forSnapshot();
    Zone zone = table().zone();
    OffsetDateTime from = period.from() == null ? null : zone.show(period.from().instant());
    Provenance.Window before = earlier == null ? null : earlier.provenance().window();
    if (from != null && before != null && before.from() != null && before.from().isBefore(from)) {
      from = before.from();
    }
    Provenance.Window window =
        Provenance.Window.of(
            from,
            from == null ? null : zone.show(period.to().instant()),
            zone.show(rows.position().completeUntil()),
            period.heldBackBy(),
            rows.consistency());
    PeriodLayout layout = shape().layout();
    SyncMode mode = request().mode();
    boolean withholds = period.open() && request().storage().withholdsSuccess();
    return Provenance.of("sync", startedAt, context.clock(), inputs)
        .withRead(
            table().source().withSettings(request().settings().toStore(table())),
            rows.position().storedIn(window).withAudit(audit))
        .withDay(
            new Provenance.Day(
                period.when().day(),
                period.open(),
                layout.column(),
                layout.pattern(),
                shape().freshStart(),
                period.when().hour(),
                mode == SyncMode.MERGE ? null : mode,
                withholds ? true : null,
                null,
                null));
  }

  /**
   * The next night counts on from the latest partition's ids, so an earlier partition gets no new
   * ones.
   */
  @Nullable ColumnIds idsOf(PeriodPlan period) {
    LatestSnapshot previous = seen.previous();
    if (previous == null || !period.when().isBefore(previous.period())) {
      return shape().ids();
    }
    ColumnIds known = previous.manifest() == null ? null : previous.manifest().columnIds();
    return known == null
        ? null
        : shape()
            .ids()
            .renamed(
                name ->
                    shape().ids().of(name).filter(id -> id <= known.last()).isPresent()
                        ? name
                        : null);
  }
}

package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.pipeline.plan.TableSettings;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.verify.Repair;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.pipeline.verify.VerifyOptions;
import dev.ladle.pipeline.verify.VerifyTarget;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's verification, ready to run, and what came of it. */
final class VerifyJob implements TableTask {
  /**
   * Its entry in the JSON output.
   *
   * @param status equal, differs, repaired or failed
   * @param verification what was found, before any repair
   * @param repaired the corrected snapshot
   * @param afterRepair how that compares
   */
  record Summary(
      String table,
      String status,
      @Nullable String error,
      @Nullable VerificationSummary verification,
      @Nullable PartitionSummary repaired,
      @Nullable VerificationSummary afterRepair) {}

  /** {@code repair} is null to change nothing. */
  record Request(
      String label,
      long storedRows,
      @Nullable String table,
      CopyFinder copy,
      List<Login> logins,
      ReadOptions reading,
      Duration lookback,
      @Nullable DeleteLimit repair,
      @Nullable MaskKey key,
      Set<Warning> silenced,
      TableSettings settings) {}

  /** Makes the night that the table has stored. */
  interface StoredNight {
    TableJob of(String table, SyncMode mode) throws IOException;
  }

  private final Request request;
  private final StoredNight night;
  private final List<String> lines = new ArrayList<>();
  private @Nullable VerificationSummary found;
  private @Nullable PartitionSummary repaired;
  private @Nullable VerificationSummary afterRepair;

  private boolean hidesValues;
  private List<String> unapplied = List.of();

  VerifyJob(Request request, StoredNight night) {
    this.night = night;
    this.request = request;
  }

  @Override
  public List<Login> logins() {
    return request.logins;
  }

  @Override
  public int connections() {
    return request.reading.connections();
  }

  @Override
  public Set<Warning> silenced() {
    return request.silenced;
  }

  @Override
  public String name() {
    return request.label;
  }

  @Override
  public boolean isLarge() {
    return request.storedRows > TableJob.SMALL_ROWS;
  }

  @Override
  public void run(Supplier<List<SourceServer>> servers, RunContext context) throws IOException {
    Instant startedAt = context.clock().instant();
    Table snapshots = request.copy.open(context.reporter());
    VerifyTarget subject;
    VerifyTarget.Outcome outcome = null;
    LatestSnapshot corrected = null;
    try (Lock lock = request.repair == null ? null : snapshots.lock(context.reporter())) {
      subject = subject(snapshots, servers, context);
      unapplied =
          request.settings.protectionsMissingFrom(subject.snapshot().published().manifest());
      hidesValues |= !unapplied.isEmpty();
      if (lock != null && !unapplied.isEmpty() && subject.snapshot().mode() == SyncMode.MERGE) {
        throw new LadleException(
            "%s was made before %s changed, and a repair would not obey that. Run ladle sync"
                + " --force first.",
            subject.snapshot().location(), String.join(" and ", unapplied));
      }
      Verification first;
      if (lock != null && Repair.suits(subject.snapshot().published())) {
        Repair.Outcome repair =
            new Repair(
                    new Verifier(subject.table(), request.reading, context),
                    request.lookback,
                    requireNonNull(request.repair))
                .run(subject.snapshot(), lock);
        first = repair.found();
        corrected = repair.repaired();
      } else {
        outcome = verify(subject, context);
        first = outcome.found();
      }
      found =
          show(
              name() + " " + subject.snapshot().location().name() + ": ",
              subject,
              first,
              startedAt,
              context);
    }
    LatestSnapshot snapshot = subject.snapshot();
    if (found.differs() && request.repair == null) {
      lines.add(
          "To correct the copy, run again with --repair."
              + (subject.table().first().counter() == null
                  ? ""
                  : " If the table was emptied and counts anew, run ladle sync --full instead."));
    } else if (found.differs()) {
      Optional<Partition> written =
          outcome == null
              ? Optional.ofNullable(corrected).map(LatestSnapshot::published)
              : night
                  .of(subject.table().source().table(), snapshot.mode())
                  .reread(outcome.differing(), snapshot.period(), servers.get(), context);
      repaired = written.map(PartitionSummary::of).orElse(null);
      written.ifPresent(
          partition -> lines.add("  repaired  " + PartitionSummary.of(partition).contents()));
      Instant repairedAt = context.clock().instant();
      VerifyTarget after = subject(request.copy.open(Reporter.NONE), servers, context);
      afterRepair =
          show("After the repair: ", after, verify(after, context).found(), repairedAt, context);
    }
  }

  private VerifyTarget subject(
      Table snapshots, Supplier<List<SourceServer>> servers, RunContext context)
      throws IOException {
    snapshots.checkUntouched(false, context.reporter());
    TableState state = snapshots.state();
    Provenance.Source source =
        state.manifest() == null ? null : state.manifest().provenance().source();
    hidesValues = source != null && source.choices().hidesValues();
    return VerifyTarget.latest(
        state,
        request.table,
        servers.get().stream().map(SourceServer::database).toList(),
        request.key);
  }

  private VerifyTarget.Outcome verify(VerifyTarget subject, RunContext context) throws IOException {
    return subject.verify(
        null, request.key, request.reading, new VerifyOptions(request.lookback, false), context);
  }

  private VerificationSummary show(
      String title,
      VerifyTarget subject,
      Verification result,
      Instant startedAt,
      RunContext context) {
    VerificationSummary summary =
        VerificationSummary.of(
            subject.snapshot().published(),
            unapplied.isEmpty() ? result : result.withoutSamples(),
            Duration.between(startedAt, context.clock().instant()));
    List<String> text = summary.lines();
    lines.add(title + text.get(0));
    lines.addAll(text.subList(1, text.size()));
    return summary;
  }

  @Override
  public TableOutcome end(@Nullable TableFailure failure, Reporter reporter) {
    VerificationSummary last = afterRepair != null ? afterRepair : found;
    boolean differs = failure == null && last != null && last.differs();
    String status =
        failure != null ? "failed" : differs ? "differs" : repaired != null ? "repaired" : "equal";
    return new TableOutcome(
        name(),
        failure,
        differs,
        lines,
        new Summary(
            name(),
            status,
            failure == null ? null : failure.message(),
            found,
            repaired,
            afterRepair));
  }

  @Override
  public boolean hidesValues() {
    return hidesValues;
  }
}

package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Lock;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.verify.Repair;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.pipeline.verify.VerifyOptions;
import dev.ladle.pipeline.verify.VerifyTarget;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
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
      @Nullable String table,
      CopyFinder copy,
      List<Login> logins,
      ReadOptions reading,
      Duration lookback,
      @Nullable DeleteLimit repair,
      @Nullable MaskKey key,
      Set<Warning> silenced) {}

  private final Request request;
  private final List<String> lines = new ArrayList<>();
  private @Nullable VerificationSummary found;
  private @Nullable PartitionSummary repaired;
  private @Nullable VerificationSummary afterRepair;

  private boolean hidesValues;

  VerifyJob(Request request) {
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
    return request.copy.name();
  }

  @Override
  public void run(Supplier<List<SourceServer>> servers, RunContext context) throws IOException {
    Reporter reporter = context.reporter();
    Instant startedAt = Instant.now();
    Table snapshots = request.copy.open(reporter);
    try (Lock lock = request.repair == null ? null : snapshots.lock(reporter)) {
      snapshots.checkUntouched(false, reporter);
      LatestSnapshot latest = LatestSnapshot.find(snapshots);
      hidesValues =
          latest != null
              && latest.source() != null
              && requireNonNull(latest.source()).choices().hidesValues();
      VerifyTarget subject =
          VerifyTarget.latest(
              snapshots,
              request.table,
              servers.get().stream().map(SourceServer::database).toList(),
              request.key);
      LatestSnapshot snapshot = subject.snapshot();
      VerifyOptions options = new VerifyOptions(request.lookback, false);
      Verifier verifier = new Verifier(subject.table(), request.reading, context);
      Repair.Outcome outcome =
          lock == null
              ? new Repair.Outcome(
                  subject.verify(null, request.key, request.reading, options, context), null)
              : new Repair(verifier, request.lookback, requireNonNull(request.repair))
                  .run(snapshot, lock);
      found = VerificationSummary.of(snapshot.published(), outcome.found(), startedAt);
      show(name() + " " + snapshot.location().name() + ": ", found);
      LatestSnapshot corrected = outcome.repaired();
      if (corrected != null) {
        repaired = PartitionSummary.of(corrected.published());
        lines.add("  repaired  " + repaired.contents());
        Instant repairedAt = Instant.now();
        afterRepair =
            VerificationSummary.of(
                corrected.published(), verifier.verify(corrected, options), repairedAt);
        show("After the repair: ", afterRepair);
      } else if (found.differs()) {
        lines.add(
            snapshot.mode() == SyncMode.APPEND
                ? "To read those days again, run ladle rebuild --mode append --from DAY."
                    + (subject.table().first().counter() == null
                        ? ""
                        : " If the table was emptied and counts anew, run ladle sync --full"
                            + " instead.")
                : subject.table().key().isEmpty()
                    ? "To read the table again, run ladle sync --force."
                    : "To correct the snapshot, run again with --repair.");
      }
    }
  }

  private void show(String title, VerificationSummary summary) {
    List<String> text = summary.lines();
    lines.add(title + text.get(0));
    lines.addAll(text.subList(1, text.size()));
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

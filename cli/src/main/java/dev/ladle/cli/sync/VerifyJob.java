package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.Failures;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.extract.ReadOptions;
import dev.ladle.mysql.Login;
import dev.ladle.partition.Claim;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Reporter;
import dev.ladle.sync.DeleteLimit;
import dev.ladle.sync.Server;
import dev.ladle.table.DayTable;
import dev.ladle.verify.Comparing;
import dev.ladle.verify.Leeway;
import dev.ladle.verify.Repair;
import dev.ladle.verify.Subject;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's verification, ready to run, and what came of it. */
final class VerifyJob {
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
      DayTable snapshots,
      List<Login> logins,
      ReadOptions reading,
      Duration lookback,
      @Nullable DeleteLimit repair) {}

  private final Request request;
  private final List<String> lines = new ArrayList<>();
  private @Nullable VerificationSummary found;
  private @Nullable PartitionSummary repaired;
  private @Nullable VerificationSummary afterRepair;

  VerifyJob(Request request) {
    this.request = request;
  }

  Request request() {
    return request;
  }

  String name() {
    return requireNonNullElse(request.table, request.snapshots.directory().name());
  }

  void run(List<Server> servers, Reporter reporter) throws IOException {
    Instant startedAt = Instant.now();
    try (Claim lock =
        request.repair == null
            ? null
            : Staging.claimTable(request.snapshots.directory(), reporter)) {
      Subject subject =
          Subject.latest(
              request.snapshots, request.table, servers.stream().map(Server::database).toList());
      Published snapshot = subject.snapshot();
      Leeway leeway = new Leeway(request.lookback, false);
      Comparing comparing = new Comparing(subject.table(), request.reading, reporter);
      Repair.Outcome outcome =
          lock == null
              ? new Repair.Outcome(comparing.verify(snapshot, leeway), null)
              : new Repair(comparing, request.lookback, requireNonNull(request.repair).allowed())
                  .run(snapshot, lock);
      found = VerificationSummary.of(snapshot, outcome.found(), startedAt);
      show(name() + " " + snapshot.location().name() + ": ", found);
      Published corrected = outcome.repaired();
      if (corrected != null) {
        repaired = PartitionSummary.of(corrected);
        lines.add("  repaired  " + repaired.contents());
        Instant repairedAt = Instant.now();
        afterRepair =
            VerificationSummary.of(corrected, comparing.verify(corrected, leeway), repairedAt);
        show("After the repair: ", afterRepair);
      } else if (found.differs()) {
        lines.add("To correct the snapshot, run again with --repair.");
      }
    }
  }

  private void show(String title, VerificationSummary summary) {
    List<String> text = summary.lines();
    lines.add(title + text.get(0));
    lines.addAll(text.subList(1, text.size()));
  }

  TableOutcome end(@Nullable Throwable failure) {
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
            failure == null ? null : Failures.explain(failure),
            found,
            repaired,
            afterRepair));
  }
}

package dev.ladle.pipeline.plan;

import dev.ladle.pipeline.run.SyncPlan;
import dev.ladle.pipeline.run.GateException;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.merger.edit.RowView;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.pipeline.verify.VerifyOptions;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a period must pass before it is published.
 *
 * @param assertions conditions that no new or changed row may make false. As in SQL's CHECK, an
 *     unknown result passes
 * @param maxChanged the most rows that may be inserted, updated or deleted
 */
public record Gates(
    List<String> assertions, @Nullable DeleteLimit maxChanged, boolean verifyFirst) {
  public static final Gates NONE = new Gates(List.of(), null, false);

  private static final int SAMPLES = 5;

  /**
   * A period whose files are written.
   *
   * @param before the rows that it follows or replaces; null if there are none
   * @param read the rows that were read for it
   */
  record Candidate(
      SyncPlan plan,
      SyncPeriod period,
      @Nullable Dataset before,
      Dataset read,
      PendingWrite write,
      Manifest manifest) {}

  /** Fails if a condition does not suit the columns, before any row is read. */
  void checkSuit(FileLayout files) {
    assertions.forEach(assertion -> violations(assertion, files));
  }

  private static Predicate<RowView> violations(String assertion, FileLayout files) {
    return Conditions.compileNegated(assertion, "--assert", files.schema(), files.format());
  }

  /** Returns the verification, if one was asked for. */
  @Nullable Verification check(Candidate candidate, RunContext context) throws IOException {
    for (String assertion : assertions) {
      checkAssertion(assertion, candidate, context);
    }
    if (maxChanged != null && candidate.before != null) {
      checkChanged(maxChanged, candidate, candidate.before, context);
    }
    return verifyFirst ? verify(candidate, context) : null;
  }

  private static void checkAssertion(String assertion, Candidate candidate, RunContext context)
      throws IOException {
    Dataset read = candidate.read;
    Predicate<RowView> violates = violations(assertion, FileLayout.of(read));
    RowView view = new RowView(read.schema());
    Dataset violating;
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(
                candidate.write.scratch("assert-" + UUID.randomUUID()),
                Formats.DEFAULT.withInt96Zone(read.format().int96Zone()),
                read.schema(),
                List.of()))) {
      read.forEach(
          rows -> {
            for (int row = 0; row < rows.size(); row++) {
              view.pointAt(rows, row);
              if (violates.test(view)) {
                out.add(rows, row);
              }
            }
          });
      violating = out.finish();
    }
    // A row that was read again and is as it was has been published before, so it does not count.

    DiffSummary news =
        violating.rows() == 0
            ? null
            : compare(
                requireNonNullElse(candidate.before, violating.only(List.of())),
                violating,
                candidate,
                context);
    long count = news == null ? 0 : news.count("added") + news.count("changed");
    if (count > 0) {
      throw new GateException(
          candidate.period,
          "--assert " + Words.quoted(assertion) + " is false for " + Words.count(count, "row"),
          samples(requireNonNull(news), sample -> !sample.change().equals("removed")),
          candidate.plan.request().changes().readsLog()
              ? "Change the condition, or correct them in the source and pass over this period with"
                  + " --full and a later --dt."
              : "Correct them in the source, or change the condition.");
    }
  }

  private static void checkChanged(
      DeleteLimit limit, Candidate candidate, Dataset before, RunContext context)
      throws IOException {
    Counts counts = candidate.manifest.counts();
    Dataset after = new Partition(candidate.write.directory(), candidate.manifest).data();
    long changed = counts.inserted() + counts.updated() + counts.deleted();
    long rows = before.rows() > 0 ? before.rows() : after.rows();
    if (changed > limit.allowed().applyAsLong(rows)) {
      throw new GateException(
          candidate.period,
          Words.number(changed)
              + " of "
              + Words.count(rows, "row")
              + " would change, which is over --max-changed",
          samples(compare(before, after, candidate, context), sample -> true),
          "If that is right, run with --max-changed "
              + changed
              + ", and give the usual limit again afterwards.");
    }
  }

  private static DiffSummary compare(
      Dataset before, Dataset after, Candidate candidate, RunContext context) throws IOException {
    return compare(before, after, candidate.plan, candidate.write, context);
  }

  static DiffSummary compare(
      Dataset before, Dataset after, SyncPlan plan, PendingWrite write, RunContext context)
      throws IOException {
    Schema old = before.schema();
    Schema shared =
        new Schema(
            after.schema().columns().stream()
                .filter(
                    column ->
                        !plan.keptColumns().contains(column.name())
                            && old.indexOf(column.name()) >= 0
                            && Projection.widens(
                                old.type(old.indexOf(column.name())), column.type()))
                .toList());
    List<String> key = plan.table().key();
    RowDiff diff =
        shared.size() == 0
            ? new RowDiff(after.schema(), key, context, write.scratch("gate"))
            : new RowDiff(
                shared,
                key.stream().allMatch(name -> shared.indexOf(name) >= 0) ? key : List.of(),
                context,
                write.scratch("gate"));
    return diff.run(
            shared.size() == 0 ? after.only(List.of()) : before,
            after,
            new DiffSummary(diff, after.format()))
        .listeners()
        .get(0);
  }

  private static List<String> samples(DiffSummary found, Predicate<DiffSummary.Sample> wanted) {
    return found.samples().stream()
        .filter(wanted)
        .map(DiffSummary.Sample::key)
        .limit(SAMPLES)
        .toList();
  }

  private static Verification verify(Candidate candidate, RunContext context) throws IOException {
    SyncRequest request = candidate.plan.request();
    Verification found =
        new Verifier(
                candidate.plan.table().inLayout(candidate.manifest.layout()),
                request.reading(),
                context)
            .check(
                new Partition(candidate.write.directory(), candidate.manifest),
                new VerifyOptions(request.timing().lookback(), true));
    if (found.differs()) {
      throw new GateException(
          candidate.period,
          "--verify-first found "
              + Words.count(found.missing() + found.extra() + found.different(), "row")
              + " unlike the source",
          found.samples().stream().map(Verification.Sample::key).limit(SAMPLES).toList(),
          "If rows changed without a new stamp, run once with --full.");
    }
    return found;
  }
}

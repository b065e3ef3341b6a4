package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.merger.edit.RowView;
import dev.ladle.pipeline.plan.Gates;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.DeleteLimit;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.Verification;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.pipeline.verify.VerifyOptions;
import dev.ladle.tables.Partition;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds a period whose files are written to the table's {@link Gates}. */
record GateKeeper(Night night, SyncPeriod period, Workspace files) {
  private static final int SAMPLES = 5;

  /**
   * Returns the verification, if one was asked for.
   *
   * @param before the rows that it follows or replaces; null if there are none
   * @param read the rows that were read for it
   */
  @Nullable Verification check(@Nullable Dataset before, Dataset read, Partition staged)
      throws IOException {
    SwappedColumns swaps = new SwappedColumns(night);
    long compared = staged.provenance().audit().compared();
    if (before != null && compared > 0 && swaps.areSuspected()) {
      swaps.check(compare(before, staged.data()), compared);
    }
    Gates gates = night.request().gates();
    for (String assertion : gates.assertions()) {
      checkAssertion(assertion, before, read);
    }
    if (gates.maxChanged() != null && before != null) {
      checkChanged(gates.maxChanged(), before, staged);
    }
    return gates.verifyFirst() ? verify(staged) : null;
  }

  private void checkAssertion(String assertion, @Nullable Dataset before, Dataset read)
      throws IOException {
    Predicate<RowView> violates = Gates.violations(assertion, FileLayout.of(read));
    RowView view = new RowView(read.schema());
    Dataset violating;
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(
                files.aside().directory(),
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
            : compare(requireNonNullElse(before, violating.only(List.of())), violating);
    long count = news == null ? 0 : news.count("added") + news.count("changed");
    if (count > 0) {
      throw new GateException(
          period,
          "--assert " + Words.quoted(assertion) + " is false for " + Words.count(count, "row"),
          samples(requireNonNull(news), sample -> !sample.change().equals("removed")),
          night.request().changes().readsLog()
              ? "Change the condition, or correct them in the source and pass over this period with"
                  + " --full and a later --dt."
              : "Correct them in the source, or change the condition.");
    }
  }

  private void checkChanged(DeleteLimit limit, Dataset before, Partition staged)
      throws IOException {
    Counts counts = staged.manifest().counts();
    Dataset after = staged.data();
    long changed = counts.inserted() + counts.updated() + counts.deleted();
    long rows = before.rows() > 0 ? before.rows() : after.rows();
    if (changed > limit.allowed().applyAsLong(rows)) {
      throw new GateException(
          period,
          Words.number(changed)
              + " of "
              + Words.count(rows, "row")
              + " would change, which is over --max-changed",
          samples(compare(before, after), sample -> true),
          "If that is right, run with --max-changed "
              + changed
              + ", and give the usual limit again afterwards.");
    }
  }

  DiffSummary compare(Dataset before, Dataset after) throws IOException {
    Schema old = before.schema();
    Schema shared =
        new Schema(
            after.schema().columns().stream()
                .filter(
                    column ->
                        !night.shape().keptColumns().contains(column.name())
                            && old.indexOf(column.name()) >= 0
                            && Projection.widens(
                                old.type(old.indexOf(column.name())), column.type()))
                .toList());
    List<String> key = night.table().key();
    Location scratch = files.aside().directory();
    RowDiff diff =
        shared.size() == 0
            ? new RowDiff(after.schema(), key, night.context(), scratch)
            : new RowDiff(
                shared,
                key.stream().allMatch(name -> shared.indexOf(name) >= 0) ? key : List.of(),
                night.context(),
                scratch);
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

  private Verification verify(Partition staged) throws IOException {
    SyncRequest request = night.request();
    SourceTable table =
        night.seen().followed() == null
            ? night.table().inLayout(staged.manifest().layout())
            : SourceTable.behind(
                night.table().shards().stream().map(Shard::database).distinct().toList(),
                staged,
                request.source().columns().key());
    Verification found =
        new Verifier(table, request.reading(), night.context())
            .check(staged, new VerifyOptions(request.timing().lookback(), true));
    if (found.differs()) {
      throw new GateException(
          period,
          "--verify-first found "
              + Words.count(found.missing() + found.extra() + found.different(), "row")
              + " unlike the source",
          found.samples().stream().map(Verification.Sample::key).limit(SAMPLES).toList(),
          "If rows changed without a new stamp, run once with --full.");
    }
    return found;
  }
}

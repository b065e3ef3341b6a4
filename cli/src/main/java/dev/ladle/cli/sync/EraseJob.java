package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.source.Login;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.erase.ByPerson;
import dev.ladle.pipeline.erase.Erase;
import dev.ladle.pipeline.erase.MaskPast;
import dev.ladle.pipeline.erase.Receipt;
import dev.ladle.pipeline.run.SyncCatalog;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's erasure, and its part of the receipt. */
final class EraseJob implements TableTask {
  /** What a task does with it. */
  enum Step {
    CHECK,
    DRY_RUN,
    ERASE
  }

  /**
   * Its entry in the JSON output.
   *
   * @param status erased, planned, unchanged, unlinked, missing or failed
   */
  record Summary(
      String table,
      String status,
      @Nullable String error,
      long rows,
      long deletedKeys,
      long hiddenRows,
      long loggedChanges,
      long inSource,
      List<Receipt.Period> periods,
      List<String> beyondReach) {}

  /**
   * @param rows null to mask the clear values, or if the table has no person column
   * @param mayBeUnlinked whether its person column is meant for other tables too
   */
  record Request(
      TablePlace place,
      List<Login> logins,
      Erase.@Nullable Request rows,
      @Nullable ColumnRequest masks,
      ForeignText text,
      boolean mayBeUnlinked) {}

  private final Request request;
  private final Step step;
  private Receipt receipt = new Receipt(List.of(), 0, 0, Set.of(), List.of());
  private @Nullable String skipped;

  EraseJob(Request request, Step step) {
    this.request = request;
    this.step = step;
  }

  @Override
  public String name() {
    return request.place.name();
  }

  @Override
  public List<Login> logins() {
    return request.logins;
  }

  @Override
  public int connections() {
    return request.rows == null ? 1 : request.rows.reading().connections();
  }

  @Override
  public Set<Warning> silenced() {
    return request.place.silenced();
  }

  @Override
  public boolean hidesValues() {
    return true;
  }

  Receipt receipt() {
    return receipt;
  }

  /** Returns unlinked or missing if it was not searched. */
  @Nullable String skipped() {
    return skipped;
  }

  @Override
  public void run(Supplier<List<SourceServer>> servers, RunContext context) throws IOException {
    if (request.rows == null && request.masks == null) {
      skipped = "unlinked";
      return;
    }
    try {
      request.place.open(context.reporter(), catalog -> run(catalog, servers, context));
    } catch (ByPerson.NoSuchColumnException e) {
      if (!request.mayBeUnlinked) {
        throw e;
      }
      skipped = "unlinked";
    }
  }

  private void run(SyncCatalog catalog, Supplier<List<SourceServer>> servers, RunContext context)
      throws IOException {
    boolean stored = false;
    for (Table table : catalog.target().tables()) {
      stored |= table.location().exists();
    }
    if (!stored) {
      skipped = "missing";
    } else if (request.masks != null) {
      receipt = new MaskPast(catalog, request.masks, request.text, context).run(step != Step.ERASE);
    } else if (step == Step.CHECK) {
      new Erase(catalog, requireNonNull(request.rows), servers, context).check();
    } else {
      receipt =
          new Erase(catalog, requireNonNull(request.rows), servers, context)
              .run(step == Step.DRY_RUN);
    }
  }

  @Override
  public TableOutcome end(@Nullable TableFailure failure, Reporter reporter) {
    if (step != Step.CHECK && !receipt.beyondReach().isEmpty()) {
      reporter.warning(
          Warning.BEYOND_REACH,
          "Ladle cannot reach %s that may still hold the values. The receipt names each.",
          Words.count(receipt.beyondReach().size(), "place"));
    }
    String status =
        failure != null
            ? "failed"
            : skipped != null
                ? skipped
                : step == Step.CHECK
                        || (receipt.periods().isEmpty() && receipt.loggedChanges() == 0)
                    ? "unchanged"
                    : step == Step.ERASE ? "erased" : "planned";
    Summary summary =
        new Summary(
            name(),
            status,
            failure == null ? null : failure.message(),
            sum(Receipt.Period::rows),
            sum(Receipt.Period::deletedKeys),
            sum(Receipt.Period::hiddenRows),
            receipt.loggedChanges(),
            receipt.inSource(),
            receipt.periods(),
            receipt.beyondReach());
    return new TableOutcome(
        name(),
        failure,
        false,
        failure != null || step == Step.CHECK ? List.of() : lines(summary),
        summary);
  }

  private long sum(java.util.function.ToLongFunction<Receipt.Period> count) {
    return receipt.periods().stream().mapToLong(count).sum();
  }

  private List<String> lines(Summary summary) {
    if (skipped != null) {
      return List.of(
          name()
              + (skipped.equals("missing")
                  ? ": has no copy"
                  : ": not searched, since it has no person-column"));
    }
    boolean done = step == Step.ERASE;
    String verb =
        request.masks != null
            ? (done ? "masked " : "would mask ")
            : done ? "erased " : "would erase ";
    List<String> lines =
        new ArrayList<>(
            List.of(
                name()
                    + ": "
                    + verb
                    + counts(summary.rows, summary.deletedKeys, summary.hiddenRows)
                    + " in "
                    + Words.count(summary.periods.size(), "partition")
                    + (done ? ", looked again, and found none" : "")));
    summary.periods.forEach(
        period ->
            lines.add(
                "  "
                    + period.path()
                    + "  "
                    + counts(period.rows(), period.deletedKeys(), period.hiddenRows())
                    + (period.columns().isEmpty()
                        ? ""
                        : ": " + String.join(", ", period.columns()))));
    if (summary.loggedChanges > 0) {
      lines.add(
          "  in the source's log, and "
              + (done ? "not to be" : "would not be")
              + " copied: "
              + Words.count(summary.loggedChanges, "row image"));
    }
    if (summary.inSource > 0) {
      lines.add(
          "  still in the source, and so copied as they are there: "
              + Words.count(summary.inSource, "row"));
    }
    summary.beyondReach.forEach(place -> lines.add("  beyond reach: " + place));
    return lines;
  }

  private static String counts(long rows, long keys, long hidden) {
    return Words.count(rows, "row")
        + (keys == 0 ? "" : ", " + Words.count(keys, "deleted key"))
        + (hidden == 0 ? "" : ", " + Words.count(hidden, "hidden row"));
  }
}

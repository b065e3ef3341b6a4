package dev.ladle.merger.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.merger.edit.BatchEditor;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.edit.RowView;
import java.io.IOException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes what the {@link RowResolver} decided, with the columns that record it, and keeps count.
 */
final class ChangeRecorder {
  private final BatchEditor editor;
  private final ChangeLabels labels;
  private final List<Constant> valuesOfChangedRow;
  private final @Nullable Constant stamp;

  private final @Nullable History history;
  private final boolean adoptsHistory;
  private final RowView closed;
  private long inserted;
  private long updated;
  private long deleted;

  ChangeRecorder(MergePlan plan, BatchEditor editor) {
    Schema schema = plan.schema();
    MergeRules rules = plan.rules();
    this.editor = editor;
    labels = new ChangeLabels(plan);
    stamp = stamp(plan);
    valuesOfChangedRow = valuesOfChangedRow(plan);

    history = rules.history() == null ? null : History.of(schema, rules.history());
    adoptsHistory = plan.adoptsHistory();
    closed = new RowView(schema);
  }

  private static @Nullable Constant stamp(MergePlan plan) {
    String column = plan.rules().stampColumn();
    String now =
        plan.now().truncatedTo(ChronoUnit.SECONDS).toString().replace('T', ' ').replace("Z", "");
    return column == null ? null : Constant.of(plan.schema(), column, now, "--stamp");
  }

  /** Returns the stamp and the start of the version. */
  static List<Constant> valuesOfChangedRow(MergePlan plan) {
    LocalDate day = plan.rules().history();
    return Stream.concat(
            Stream.ofNullable(stamp(plan)),
            Stream.ofNullable(day).map(today -> History.of(plan.schema(), today).opensToday()))
        .toList();
  }

  static List<String> columns(MergeRules rules) {
    return Stream.of(
            Stream.ofNullable(rules.changeColumn()),
            Stream.ofNullable(rules.stampColumn()),
            rules.history() == null
                ? Stream.<String>empty()
                : Stream.of(History.VALID_FROM, History.VALID_TO))
        .flatMap(names -> names)
        .toList();
  }

  /** True if even a row that nothing happened to must be looked at. */
  boolean needsEveryRow() {
    return !labels.isEmpty() || adoptsHistory;
  }

  /** True for an earlier version of a row, which no rule may change. */
  boolean isPast(Batch old, int row) {
    return history != null && !history.isCurrent(old, row);
  }

  void keepPast(Batch old, int row) throws IOException {
    requireNonNull(history).checkEnded(old, row);
    closed.pointAt(old, row);
    record(RowOutcome.UNCHANGED, closed, old, row);
  }

  /** For a new key, {@code old} is null and {@code row} is where it belongs. */
  void record(RowOutcome outcome, RowView draft, @Nullable Batch old, int row) throws IOException {
    if (outcome == RowOutcome.ABSENT || (!outcome.changesRow() && labels.isEmpty())) {
      return;
    }
    if (!labels.keeps(outcome, old, row)) {
      labels.label(draft, outcome);
    }
    if (outcome.changesRow()) {
      valuesOfChangedRow.forEach(draft::set);
    }
    if (history != null && outcome.changesRow()) {
      if (old != null && history.beganEarlier(old, row)) {
        closed.pointAt(old, row);
        closed.set(history.closedYesterday());
        labels.label(closed, outcome);
        if (stamp != null) {
          closed.set(stamp);
        }
        editor.insertBefore(row, closed);
      }
    }
    if (old == null) {
      editor.insertBefore(row, draft);
      inserted++;
    } else if (outcome == RowOutcome.REMOVED) {
      editor.remove(row);
      deleted++;
    } else {
      editor.replace(row, draft);
      updated +=
          outcome == RowOutcome.UPDATED || outcome == RowOutcome.UPDATED_WHILE_MARKED ? 1 : 0;
      deleted += outcome == RowOutcome.MARKED ? 1 : 0;
    }
  }

  Counts counts() {
    return new Counts(0, inserted, updated, 0, deleted, 0);
  }
}

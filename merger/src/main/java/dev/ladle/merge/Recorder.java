package dev.ladle.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.edit.Constant;
import dev.ladle.edit.Draft;
import dev.ladle.edit.Editor;
import dev.ladle.partition.Counts;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.rows.Vector;
import java.io.IOException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes what the {@link Resolver} decided, with the columns that record it, and keeps count. */
final class Recorder {
  private final Editor editor;
  private final Map<Outcome, Constant> labels = new EnumMap<>(Outcome.class);
  private final List<Constant> valuesOfChangedRow;
  private final @Nullable Constant stamp;
  private final boolean sameDay;
  private final @Nullable History history;
  private final boolean adoptsHistory;
  private final Draft closed;
  private long inserted;
  private long updated;
  private long deleted;

  Recorder(Shape shape, Editor editor) {
    Schema schema = shape.schema();
    MergeRules.Tracking tracking = shape.rules().tracking();
    this.editor = editor;
    if (tracking.changeColumn() != null) {
      for (Outcome outcome : Outcome.values()) {
        labels.put(
            outcome,
            Constant.of(schema, tracking.changeColumn(), outcome.label(), "--change-column"));
      }
    }
    stamp = stamp(shape);
    valuesOfChangedRow = valuesOfChangedRow(shape);
    sameDay = tracking.sameDay();
    history = tracking.history() == null ? null : History.of(schema, tracking.history());
    adoptsHistory = shape.adoptsHistory();
    closed = new Draft(schema);
  }

  private static @Nullable Constant stamp(Shape shape) {
    String column = shape.rules().tracking().stampColumn();
    String now =
        shape.now().truncatedTo(ChronoUnit.SECONDS).toString().replace('T', ' ').replace("Z", "");
    return column == null ? null : Constant.of(shape.schema(), column, now, "--stamp");
  }

  /** The stamp and the start of the version. */
  static List<Constant> valuesOfChangedRow(Shape shape) {
    LocalDate day = shape.rules().tracking().history();
    return Stream.concat(
            Stream.ofNullable(stamp(shape)),
            Stream.ofNullable(day).map(today -> History.of(shape.schema(), today).opensToday()))
        .toList();
  }

  static List<String> columns(MergeRules.Tracking tracking) {
    return Stream.of(
            Stream.ofNullable(tracking.changeColumn()),
            Stream.ofNullable(tracking.stampColumn()),
            tracking.history() == null
                ? Stream.<String>empty()
                : Stream.of(History.VALID_FROM, History.VALID_TO))
        .flatMap(names -> names)
        .toList();
  }

  /** Whether even a row that nothing happened to must be looked at. */
  boolean needsEveryRow() {
    return !labels.isEmpty() || adoptsHistory;
  }

  /** An earlier version of a row, which no rule may touch. */
  boolean isPast(Batch old, int row) {
    return history != null && !history.isCurrent(old, row);
  }

  void keepPast(Batch old, int row) throws IOException {
    requireNonNull(history).checkEnded(old, row);
    closed.pointAt(old, row);
    record(Outcome.UNCHANGED, closed, old, row);
  }

  /** For a new key, {@code old} is null and {@code row} is where it belongs. */
  void record(Outcome outcome, Draft draft, @Nullable Batch old, int row) throws IOException {
    if (outcome == Outcome.ABSENT || (!outcome.changesRow() && labels.isEmpty())) {
      return;
    }
    if (!keepsLabel(outcome, old, row)) {
      label(draft, outcome);
    }
    if (outcome.changesRow()) {
      valuesOfChangedRow.forEach(draft::set);
    }
    if (history != null && outcome.changesRow()) {
      if (old != null && history.beganEarlier(old, row)) {
        closed.pointAt(old, row);
        closed.set(history.closedYesterday());
        label(closed, outcome);
        if (stamp != null) {
          closed.set(stamp);
        }
        editor.insertBefore(row, closed);
      }
    }
    if (old == null) {
      editor.insertBefore(row, draft);
      inserted++;
    } else if (outcome == Outcome.REMOVED) {
      editor.remove(row);
      deleted++;
    } else {
      editor.replace(row, draft);
      updated += outcome == Outcome.UPDATED || outcome == Outcome.UPDATED_WHILE_MARKED ? 1 : 0;
      deleted += outcome == Outcome.MARKED ? 1 : 0;
    }
  }

  /** The change column compares a row with the day before, however many merges the day takes. */
  private boolean keepsLabel(Outcome outcome, @Nullable Batch old, int row) {
    Constant insertedLabel = labels.get(Outcome.INSERTED);
    if (!sameDay || old == null || insertedLabel == null) {
      return false;
    }
    Vector earlier = old.column(insertedLabel.column());
    return outcome == Outcome.UNCHANGED
        ? !earlier.isNull(row)
        : outcome == Outcome.UPDATED && earlier.same(row, insertedLabel.value(), 0);
  }

  private void label(Draft draft, Outcome outcome) {
    Constant label = labels.get(outcome);
    if (label != null) {
      draft.set(label);
    }
  }

  Counts counts() {
    return new Counts(0, inserted, updated, 0, deleted, 0);
  }
}

package dev.ladle.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.edit.Constant;
import dev.ladle.edit.Draft;
import dev.ladle.edit.Editor;
import dev.ladle.partition.Counts;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import java.io.IOException;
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
  private final @Nullable Constant stamp;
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
    String now =
        shape.now().truncatedTo(ChronoUnit.SECONDS).toString().replace('T', ' ').replace("Z", "");
    stamp =
        tracking.stampColumn() == null
            ? null
            : Constant.of(schema, tracking.stampColumn(), now, "--stamp");
    history = tracking.history() == null ? null : History.of(schema, tracking.history());
    adoptsHistory = shape.adoptsHistory();
    closed = new Draft(schema);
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
    annotate(draft, outcome);
    if (history != null && outcome.changesRow()) {
      draft.set(history.opensToday());
      if (old != null && history.beganEarlier(old, row)) {
        closed.pointAt(old, row);
        closed.set(history.closedYesterday());
        annotate(closed, outcome);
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

  private void annotate(Draft draft, Outcome outcome) {
    Constant label = labels.get(outcome);
    if (label != null) {
      draft.set(label);
    }
    if (stamp != null && outcome.changesRow()) {
      draft.set(stamp);
    }
  }

  Counts counts() {
    return new Counts(0, inserted, updated, 0, deleted, 0);
  }
}

package dev.ladle.merger.merge;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Vector;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.edit.RowView;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of the change column, which says what became of each row. */
final class ChangeLabels {
  private final Map<RowOutcome, Constant> labels = new EnumMap<>(RowOutcome.class);
  private final boolean sameDay;

  ChangeLabels(MergePlan plan) {
    String column = plan.rules().changeColumn();
    if (column != null) {
      for (RowOutcome outcome : RowOutcome.values()) {
        labels.put(outcome, Constant.of(plan.schema(), column, outcome.label(), "--change-column"));
      }
    }
    sameDay = plan.spec().sameDay();
  }

  boolean isEmpty() {
    return labels.isEmpty();
  }

  /** The change column compares a row with the day before, however many merges the day takes. */
  boolean keeps(RowOutcome outcome, @Nullable Batch old, int row) {
    Constant insertedLabel = labels.get(RowOutcome.INSERTED);
    if (!sameDay || old == null || insertedLabel == null) {
      return false;
    }
    Vector earlier = old.column(insertedLabel.column());
    return outcome == RowOutcome.UNCHANGED
        ? !earlier.isNull(row)
        : outcome == RowOutcome.UPDATED && earlier.same(row, insertedLabel.value(), 0);
  }

  /** True if a stored row would get another label. */
  boolean relabels(RowOutcome outcome, Batch old, int row) {
    Constant label = labels.get(outcome);
    return label != null
        && !keeps(outcome, old, row)
        && !old.column(label.column()).same(row, label.value(), 0);
  }

  void label(RowView draft, RowOutcome outcome) {
    Constant label = labels.get(outcome);
    if (label != null) {
      draft.set(label);
    }
  }
}

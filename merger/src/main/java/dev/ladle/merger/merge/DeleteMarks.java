package dev.ladle.merger.merge;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.edit.RowView;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that say of a row that it has gone from the source. */
public final class DeleteMarks {
  private final List<Constant> values;
  private final BitSet added = new BitSet();
  private final @Nullable Constant labelledDeleted;

  public DeleteMarks(Schema schema, MergeRules rules) {
    values =
        rules.marks().entrySet().stream()
            .map(mark -> Constant.of(schema, mark.getKey(), mark.getValue(), "--mark"))
            .toList();
    rules.addedColumns().forEach(name -> added.set(schema.indexOf(name)));
    labelledDeleted =
        rules.changeColumn() == null
            ? null
            : Constant.of(
                schema, rules.changeColumn(), RowOutcome.MARKED.label(), "--change-column");
  }

  /** A column that exists only to hold a mark is marked by any value, such as an earlier day. */
  public boolean isMarked(RowView row) {
    if (values.isEmpty()) {
      return isLabelledDeleted(row);
    }
    for (Constant mark : values) {
      if (added.get(mark.column()) ? row.isNull(mark.column()) : !row.holds(mark)) {
        return false;
      }
    }
    return true;
  }

  boolean isLabelledDeleted(RowView row) {
    return labelledDeleted != null && row.holds(labelledDeleted);
  }

  void mark(RowView row) {
    values.forEach(row::set);
  }

  /** Gives the mark's columns the new side's values, which are NULL where it has none. */
  void unmark(RowView row, Batch incoming, int incomingRow) {
    values.forEach(mark -> row.set(mark.column(), incoming.column(mark.column()), incomingRow));
  }
}

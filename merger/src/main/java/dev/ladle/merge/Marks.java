package dev.ladle.merge;

import dev.ladle.edit.Constant;
import dev.ladle.edit.Draft;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that say of a row that it has gone from the source. */
public final class Marks {
  private final List<Constant> values;
  private final BitSet added = new BitSet();
  private final @Nullable Constant labelledDeleted;

  public Marks(Schema schema, Provenance.Merging merging) {
    values =
        merging.marks().entrySet().stream()
            .map(mark -> Constant.of(schema, mark.getKey(), mark.getValue(), "--mark"))
            .toList();
    merging.addedColumns().forEach(name -> added.set(schema.indexOf(name)));
    labelledDeleted =
        merging.changeColumn() == null
            ? null
            : Constant.of(
                schema, merging.changeColumn(), Outcome.MARKED.label(), "--change-column");
  }

  /** A column that exists only to hold a mark is marked by any value, such as an earlier day. */
  public boolean isMarked(Draft row) {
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

  boolean isLabelledDeleted(Draft row) {
    return labelledDeleted != null && row.holds(labelledDeleted);
  }

  void mark(Draft row) {
    values.forEach(row::set);
  }

  /** Gives the mark's columns the new side's values, which are NULL where it has none. */
  void unmark(Draft row, Batch fresh, int freshRow) {
    values.forEach(mark -> row.set(mark.column(), fresh.column(mark.column()), freshRow));
  }
}

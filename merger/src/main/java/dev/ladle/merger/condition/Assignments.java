package dev.ladle.merger.condition;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.edit.RowView;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.sf.jsqlparser.statement.update.UpdateSet;

/** What {@code --set} gives to columns: literals, or other columns of the same type. */
public final class Assignments {
  private final Map<Integer, Operand> values = new LinkedHashMap<>();

  public Assignments(List<String> texts, Schema schema, FileFormat format) {
    for (String text : texts) {
      SqlText sql = new SqlText(text, "--set");
      Operands operands = new Operands(sql, schema, new Literals(format));
      for (UpdateSet set : sql.assignments()) {
        if (set.getColumns().size() != 1 || set.getValues().size() != 1) {
          throw sql.unsupported(set, "one column on each side of an =");
        }
        Operand column = operands.column(set.getColumn(0));
        Operand value = operands.meeting(column, set.getValue(0), true);
        if (!value.type().equals(column.type())) {
          throw sql.unsupported(set, "a literal, or a column that is " + column.type() + " too");
        }
        if (values.put(column.column(), value) != null) {
          throw new UsageException(
              "--set gives " + schema.name(column.column()) + " two values. Give it one.");
        }
      }
      sql.checkWords(schema);
    }
  }

  public boolean changes(int column) {
    return values.containsKey(column);
  }

  /** As in standard SQL, every value is taken from the row as it was. */
  public void apply(RowView before, RowView after) {
    values.forEach((column, value) -> after.set(column, value.vector(before), value.index(before)));
  }
}

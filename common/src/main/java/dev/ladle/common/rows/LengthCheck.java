package dev.ladle.common.rows;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import java.util.Map;

/** Stops at a value that is longer than its column in Hive, which would show it cut short. */
public record LengthCheck(Map<String, Long> maxLengths) implements BatchTransform {
  @Override
  public Batch apply(Batch rows) {
    maxLengths.forEach(
        (name, most) -> {
          int column = rows.schema().indexOf(name);
          if (column >= 0) {
            check(rows.column(column), name, most);
          }
        });
    return rows;
  }

  private static void check(Vector values, String name, long most) {
    boolean text = values.type().isText();
    for (int row = 0; row < values.size(); row++) {
      // A text has no more characters than bytes, so most values need not be decoded.

      if (!values.isNull(row) && (!text || Vector.lengthOf(values.value(row)) > most)) {
        long length = ValuePrinter.show(values, row).codePoints().count();
        if (length > most) {
          throw new LadleException(
              "Column %s holds a value of %s, and Hive would cut it to %s. Declare the column"
                  + " longer, or as string.",
              name, Words.count(length, "character"), most);
        }
      }
    }
  }
}

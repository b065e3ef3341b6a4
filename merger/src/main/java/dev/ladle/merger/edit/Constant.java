package dev.ladle.merger.edit;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import org.jspecify.annotations.Nullable;

/** One value for one column. */
public record Constant(int column, Vector value) {
  /** {@code text} is null for NULL. An error names {@code option} if the value does not fit. */
  public static Constant of(Schema schema, String name, @Nullable String text, String option) {
    int column = schema.require(name, option);
    Vector value = new Vector(schema.type(column));
    try {
      if (text == null) {
        value.addNull();
      } else {
        ValueParser.parse(text, value);
      }
    } catch (ValueParser.BadValueException e) {
      throw new LadleException(
          e,
          "%s gives column %s the value %s, but that column needs %s. Change the value or the"
              + " column.",
          option,
          name,
          Words.quoted(String.valueOf(text)),
          e.getMessage());
    }
    return new Constant(column, value);
  }
}

package dev.ladle.edit;

import dev.ladle.rows.Schema;
import dev.ladle.rows.ValueParser;
import dev.ladle.rows.Vector;
import dev.ladle.run.LadleException;
import dev.ladle.run.Words;
import org.jspecify.annotations.Nullable;

/** One value for one column. */
public record Constant(int column, Vector value) {
  /** {@code text} is null for NULL. {@code option} is blamed if it does not suit the column. */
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
          option
              + " gives column "
              + name
              + " the value "
              + Words.quoted(String.valueOf(text))
              + ", but that column needs "
              + e.getMessage()
              + ". Change the value or the column.",
          e);
    }
    return new Constant(column, value);
  }
}

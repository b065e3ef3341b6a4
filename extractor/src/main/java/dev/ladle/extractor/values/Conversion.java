package dev.ladle.extractor.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Stores a value under a type that the user or an existing table chose, or stops the run. */
public final class Conversion {
  private Conversion() {}

  public static void add(Vector from, int row, Vector into, SourceColumn column) {
    Kind source = from.type().kind();
    Kind target = into.type().kind();
    try {
      if (from.isNull(row)) {
        into.addNull();
      } else if (source == Kind.BINARY && target == Kind.STRING) {
        UTF_8.newDecoder().decode(ByteBuffer.wrap(from.bytes(row)));
        into.addFrom(from, row);
      } else if (source == Kind.STRING && target == Kind.BINARY) {
        into.addFrom(from, row);
      } else if (source == Kind.FLOAT && target == Kind.DOUBLE) {
        into.add(Double.doubleToRawLongBits(Float.intBitsToFloat((int) from.value(row))));
      } else {
        boolean number =
            source != Kind.STRING || column.type().family() == SourceType.Family.DECIMAL;
        String text = asText(from, row, target, column);
        ValueParser.parse(text, into);
        if ((target == Kind.FLOAT || target == Kind.DOUBLE)
            && number
            && !text.matches("NaN|-?Infinity")
            && new BigDecimal(ValuePrinter.show(into, into.size() - 1))
                    .compareTo(new BigDecimal(text))
                != 0) {
          throw new ArithmeticException("digits would be lost");
        }
      }
    } catch (ValueParser.BadValueException | CharacterCodingException | ArithmeticException e) {
      throw new LadleException(
              e,
              "Column %s holds %s, which cannot be stored as %s.",
              column.name(),
              Words.quoted(ValuePrinter.show(from, row)),
              into.type())
          .as(Problem.UNFIT_TYPE);
    }
  }

  private static String asText(Vector from, int row, Kind target, SourceColumn column) {
    if (target != Kind.STRING && from.type().kind() == Kind.BOOLEAN) {
      return Long.toString(from.value(row));
    }
    String text = ValuePrinter.show(from, row);
    return target != Kind.STRING
            && column.type().family() == SourceType.Family.DECIMAL
            && text.contains(".")
        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
        : text;
  }
}

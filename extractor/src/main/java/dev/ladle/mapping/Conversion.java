package dev.ladle.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.rows.ColumnType.Kind;
import dev.ladle.rows.Decimals;
import dev.ladle.rows.ValueParser;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.Words;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** Stores a value under a type that the user or an existing table chose, or stops the run. */
final class Conversion {
  private Conversion() {}

  static void add(Vector from, int row, Vector into, String column) {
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
        ValueParser.parse(asText(from, row, target), into);
      }
    } catch (ValueParser.BadValueException | CharacterCodingException e) {
      throw new LadleException(
          "Column "
              + column
              + " holds "
              + Words.quoted(ValuePrinter.show(from, row))
              + ", which cannot be stored as "
              + into.type()
              + ". Give the column a type that holds it, "
              + Remedy.firstOffered("in --map-column-java or ")
              + "in the table that receives it.",
          e);
    }
  }

  private static String asText(Vector from, int row, Kind target) {
    if (target != Kind.STRING && from.type().kind() == Kind.BOOLEAN) {
      return Long.toString(from.value(row));
    }
    return target != Kind.STRING && from.type().kind() == Kind.DECIMAL
        ? Decimals.get(from, row).stripTrailingZeros().toPlainString()
        : ValuePrinter.show(from, row);
  }
}

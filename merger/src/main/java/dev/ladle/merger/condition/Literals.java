package dev.ladle.merger.condition;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Bytes;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.formats.FileFormat;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values as users type and see them. An instant is in the zone of the files, or else in UTC. */
public final class Literals {
  private final ZoneId zone;

  public Literals(FileFormat format) {
    zone = ZoneId.of(requireNonNullElse(format.int96Zone(), "UTC"));
  }

  public void parse(String text, Vector into) throws ValueParser.BadValueException {
    ValueParser.parse(text, into);
    if (into.type().kind() == ColumnType.Kind.TIMESTAMP_INT96) {
      int row = into.size() - 1;
      into.values()[row] -=
          Days.wallClock(into.value(row)).atZone(zone).getOffset().getTotalSeconds()
              * Days.MICROS_PER_SECOND;
    }
  }

  /** Returns a row as {@link #parse} would read it back. NULL is null. */
  public List<@Nullable String> show(Batch rows, int row) {
    List<@Nullable String> values = new ArrayList<>();
    for (int column = 0; column < rows.schema().size(); column++) {
      Vector vector = rows.column(column);
      values.add(vector.isNull(row) ? null : show(vector, row));
    }
    return values;
  }

  private String show(Vector vector, int row) {
    long micros = vector.value(row);
    return switch (vector.type().kind()) {
      case TIMESTAMP, TIMESTAMP_UTC -> wallClock(micros);
      case TIMESTAMP_INT96 ->
          wallClock(
              Days.micros(
                  LocalDateTime.ofInstant(Days.wallClock(micros).toInstant(ZoneOffset.UTC), zone)));
      default -> ValuePrinter.show(vector, row);
    };
  }

  private static String wallClock(long micros) {
    Bytes text = new Bytes();
    ValuePrinter.wholeSeconds(micros, text);
    int fraction = (int) Math.floorMod(micros, Days.MICROS_PER_SECOND);
    if (fraction != 0) {
      ValuePrinter.shortestFraction(fraction, text);
    }
    return text.toString();
  }
}

package dev.ladle.condition;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.partition.FileFormat;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Days;
import dev.ladle.rows.ValueParser;
import dev.ladle.rows.Vector;
import java.time.ZoneId;

/** Reads values that a user typed. An instant is in the zone of the files, or else in UTC. */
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
}

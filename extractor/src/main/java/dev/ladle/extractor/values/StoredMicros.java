package dev.ladle.extractor.values;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.schema.Zone;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Reads stored dates and times as microseconds since 1970, of a wall clock or of an instant. */
public final class StoredMicros {
  /** Stands for a stored value that no value in the source would become. */
  public static final long IMPOSSIBLE = Long.MAX_VALUE;

  /** Reads a stored value that is not NULL as microseconds. */
  public interface Micros {
    long of(Vector values, int row);
  }

  private StoredMicros() {}

  public static boolean holdsInstants(ColumnType stored) {
    return switch (stored.kind()) {
      case TIMESTAMP_UTC, TIMESTAMP_INT96, BIGINT -> true;
      default -> false;
    };
  }

  public static Micros wallClock(ColumnType stored, Zone zone) {
    Micros micros = asStored(stored);
    return !holdsInstants(stored)
        ? micros
        : (values, row) -> {
          long instant = micros.of(values, row);
          long wallClock =
              instant
                  + offset(
                      zone.id()
                          .getRules()
                          .getOffset(Instant.EPOCH.plus(instant, ChronoUnit.MICROS)));
          return instant != IMPOSSIBLE && firstInstant(wallClock, zone) == instant
              ? wallClock
              : IMPOSSIBLE;
        };
  }

  public static Micros instant(ColumnType stored, Zone zone) {
    Micros micros = asStored(stored);
    return holdsInstants(stored)
        ? micros
        : (values, row) -> firstInstant(micros.of(values, row), zone);
  }

  private static long firstInstant(long wallClock, Zone zone) {
    List<ZoneOffset> offsets = zone.id().getRules().getValidOffsets(Days.wallClock(wallClock));
    return wallClock == IMPOSSIBLE || offsets.isEmpty()
        ? IMPOSSIBLE
        : wallClock - offset(offsets.get(0));
  }

  private static long offset(ZoneOffset offset) {
    return offset.getTotalSeconds() * Days.MICROS_PER_SECOND;
  }

  private static Micros asStored(ColumnType stored) {
    return switch (stored.kind()) {
      case TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 -> Vector::value;
      case DATE -> (values, row) -> scaled(values.value(row), Days.MICROS_PER_DAY);
      case BIGINT -> (values, row) -> scaled(values.value(row), 1000);
      case STRING -> StoredMicros::parse;
      default -> (values, row) -> IMPOSSIBLE;
    };
  }

  private static long scaled(long count, long unit) {
    return count < IMPOSSIBLE / unit && count > -IMPOSSIBLE / unit ? count * unit : IMPOSSIBLE;
  }

  private static long parse(Vector text, int row) {
    Vector parsed = new Vector(ColumnType.of(ColumnType.Kind.TIMESTAMP));
    try {
      ValueParser.parse(ValuePrinter.show(text, row), parsed);
      return parsed.value(0);
    } catch (ValueParser.BadValueException notATime) {
      return IMPOSSIBLE;
    }
  }
}

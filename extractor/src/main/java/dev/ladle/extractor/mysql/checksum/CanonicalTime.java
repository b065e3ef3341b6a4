package dev.ladle.extractor.mysql.checksum;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Zone;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * Dates and times as counts since 1970, of whichever MySQL can tell exactly: wall clock or instant.
 */
final class CanonicalTime {
  /** Stands for a stored value that no value in MySQL would become. */
  static final long IMPOSSIBLE = Long.MAX_VALUE;

  /** Reads a stored value that is not NULL as microseconds. */
  interface Micros {
    long of(Vector values, int row);
  }

  private CanonicalTime() {}

  static CanonicalForm of(SourceColumn column, ColumnType stored, Zone zone) {
    boolean instant =
        column.type().family() == SourceType.Family.TIMESTAMP
            && (holdsInstants(stored) || !zone.servers());
    Micros micros = instant ? instant(stored, zone) : wallClock(stored, zone);
    // Zero and impossible dates are stored as NULL.
    String sql =
        instant
            ? "IFNULL(NULLIF(CAST(UNIX_TIMESTAMP("
                + column.sql()
                + ") * 1000000 AS SIGNED), 0), '')"
            : "IF("
                + MySqlSyntax.isRealDate(column)
                + ", TIMESTAMPDIFF(MICROSECOND, TIMESTAMP'1970-01-01 00:00:00', "
                + column.sql()
                + "), '')";
    return new CanonicalForm(
        sql, (values, row, out) -> CanonicalForm.printLong(micros.of(values, row), out));
  }

  private static boolean holdsInstants(ColumnType stored) {
    return switch (stored.kind()) {
      case TIMESTAMP_UTC, TIMESTAMP_INT96, BIGINT -> true;
      default -> false;
    };
  }

  static Micros wallClock(ColumnType stored, Zone zone) {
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

  private static Micros instant(ColumnType stored, Zone zone) {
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
      case STRING -> CanonicalTime::parse;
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

package dev.ladle.formats;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Vector;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hive and Spark have counted days before October 1582 in the Julian calendar. This gives such
 * values the dates that their writer showed.
 */
public final class JulianCalendar {
  /** 15 October 1582. */
  private static final int FIRST_GREGORIAN_DAY = -141_427;

  /** Before 1900, the old calendar also had other offsets for its zones. */
  private static final long YEAR_1900 = -2_208_988_800L * Days.MICROS_PER_SECOND;

  private static final String SPARK = "org.apache.spark.";

  private final boolean dates;
  private final boolean instants;
  private final boolean int96;
  private final ZoneId zone;

  /** {@code metadata} gives a file's properties. */
  public JulianCalendar(Function<String, @Nullable String> metadata) {
    String version = requireNonNullElse(metadata.apply(SPARK + "version"), "");
    instants = version.matches("[12]\\..*") || metadata.apply(SPARK + "legacyDateTime") != null;
    int96 =
        version.matches("([12]|3\\.0)\\..*")
            || metadata.apply(SPARK + "legacyINT96") != null
            || (instants && version.isEmpty());
    dates =
        instants
            || "false".equals(metadata.apply("writer.date.proleptic"))
            || "false".equals(metadata.apply("writer.proleptic"));
    zone =
        ZoneId.of(requireNonNullElse(metadata.apply(SPARK + "timeZone"), "UTC"), ZoneId.SHORT_IDS);
  }

  /** Corrects the value that was added last. */
  public void rebaseLast(Vector values, boolean storedAsInt96) {
    int row = values.size() - 1;
    long value = values.value(row);
    if (dates && values.type().kind() == ColumnType.Kind.DATE && value < FIRST_GREGORIAN_DAY) {
      values.values()[row] =
          shown(value * Days.MICROS_PER_DAY, ZoneOffset.UTC).toLocalDate().toEpochDay();
    } else if ((storedAsInt96 ? int96 : instants)
        && values.type().isInstant()
        && value < YEAR_1900) {
      values.values()[row] =
          Days.micros(
              LocalDateTime.ofInstant(shown(value, zone).atZone(zone).toInstant(), ZoneOffset.UTC));
    }
  }

  /** A leap day that only the Julian calendar has becomes 1 March, as in Spark. */
  private static LocalDateTime shown(long micros, ZoneId zone) {
    GregorianCalendar old = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.ROOT);
    old.setTimeInMillis(Math.floorDiv(micros, 1000));
    int year =
        old.get(Calendar.ERA) == GregorianCalendar.BC
            ? 1 - old.get(Calendar.YEAR)
            : old.get(Calendar.YEAR);
    return LocalDateTime.of(
            year,
            old.get(Calendar.MONTH) + 1,
            1,
            old.get(Calendar.HOUR_OF_DAY),
            old.get(Calendar.MINUTE),
            old.get(Calendar.SECOND),
            (int) Math.floorMod(micros, Days.MICROS_PER_SECOND) * 1000)
        .plusDays(old.get(Calendar.DAY_OF_MONTH) - 1L);
  }
}

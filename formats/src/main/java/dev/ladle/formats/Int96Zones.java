package dev.ladle.formats;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Days;
import dev.ladle.common.rows.Identity;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.storage.Location;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * INT96 has two meanings, which Hive tells apart by the file's writer. Hive and Spark store an
 * instant, and Impala and pyarrow store the wall clock itself. This converts between the two.
 */
public final class Int96Zones {
  /** The zone of files that store the wall clock. */
  public static final String WALL_CLOCK = "Z";

  private Int96Zones() {}

  public static boolean appliesTo(Schema schema) {
    return schema.columns().stream()
        .anyMatch(column -> column.type().kind() == ColumnType.Kind.TIMESTAMP_INT96);
  }

  /** True if one zone stands for wall clocks and the other for instants. */
  public static boolean differ(@Nullable String one, @Nullable String other) {
    return WALL_CLOCK.equals(one) != WALL_CLOCK.equals(other);
  }

  /**
   * Returns the zone in which files with these zones are read together. Null stands for an unknown
   * one.
   */
  public static @Nullable String ofFiles(List<@Nullable String> zones) {
    return !zones.isEmpty() && zones.stream().allMatch(WALL_CLOCK::equals)
        ? WALL_CLOCK
        : zones.stream()
            .filter(zone -> zone != null && !zone.equals(WALL_CLOCK))
            .findFirst()
            .orElse(null);
  }

  /**
   * Converts values so that they show under {@code to} the wall clock that they did under {@code
   * from}.
   */
  public static BatchTransform conversion(
      @Nullable String from, @Nullable String to, Location file) {
    return differ(from, to) ? rows -> convert(rows, from, to, file) : new Identity();
  }

  private static Batch convert(
      Batch rows, @Nullable String from, @Nullable String to, Location file) {
    if (!appliesTo(rows.schema())) {
      return rows;
    }
    boolean toInstants = WALL_CLOCK.equals(from);
    String zone = toInstants ? to : from;
    if (zone == null) {
      throw new LadleException(
              "The INT96 times of %s cannot be joined with the others: Impala and pyarrow store a"
                  + " wall clock, while Hive 2 and Spark store an instant and do not name its"
                  + " zone.",
              file)
          .as(Problem.INT96_WITHOUT_ZONE);
    }
    return Batch.of(
        rows.schema(),
        i ->
            rows.schema().type(i).kind() == ColumnType.Kind.TIMESTAMP_INT96
                ? convert(rows.column(i), rows.schema().type(i), ZoneId.of(zone), toInstants, file)
                : rows.column(i));
  }

  /** Turns wall clocks in the zone into instants, or back. */
  public static Vector convert(
      Vector times, ColumnType type, ZoneId zone, boolean toInstants, Location file) {
    Vector converted = new Vector(type);
    for (int row = 0; row < times.size(); row++) {
      if (times.isNull(row)) {
        converted.addNull();
        continue;
      }
      LocalDateTime time = Days.wallClock(times.value(row));
      if (toInstants && zone.getRules().getValidOffsets(time).isEmpty()) {
        throw new LadleException(
            "%s holds the time %s, which does not exist in %s. Correct it with ladle update.",
            file, time, zone);
      }
      converted.add(
          Days.micros(
              toInstants
                  ? LocalDateTime.ofInstant(time.atZone(zone).toInstant(), ZoneOffset.UTC)
                  : LocalDateTime.ofInstant(time.toInstant(ZoneOffset.UTC), zone)));
    }
    return converted;
  }
}

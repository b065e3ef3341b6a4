package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Mask;
import dev.ladle.tables.manifest.Provenance;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says how the source spells a stored column's times, so that a late mask gives the hash that a
 * read does.
 */
public final class SourceTimes {
  private static final Pattern DIGITS = Pattern.compile("\\(([0-6])\\)");

  private SourceTimes() {}

  /** {@code source} is null for another tool's rows. */
  public static Mask.Times of(
      String column,
      ColumnType type,
      Provenance.@Nullable Source source,
      @Nullable String int96Zone) {
    String declared = source == null ? "" : source.mysqlTypes().getOrDefault(column, "");
    Matcher stated = DIGITS.matcher(declared);
    String zone =
        int96Zone != null && type.kind() == ColumnType.Kind.TIMESTAMP_INT96
            ? int96Zone
            : source == null ? null : source.timeZone();
    return new Mask.Times(
        stated.find() ? Integer.parseInt(stated.group(1)) : declared.contains("time zone") ? 6 : 0,
        requireNonNullElse(zone, "UTC"));
  }
}

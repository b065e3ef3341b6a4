package dev.ladle.extractor.postgres.types;

import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.Sql;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.Locale;

/** Writes values and names as PostgreSQL reads them. */
public final class PostgresText {
  private PostgresText() {}

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /**
   * Returns a constant that takes the type of what it is compared with. It means the same under any
   * setting.
   */
  public static String literal(String text) {
    return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  public static String literal(Sql.Value value) {
    Object typed = JdbcValues.objectOf(value);
    return switch (value.kind()) {
      case NUMBER -> "(" + of(typed) + ")";
      case DOUBLE -> "float8 " + literal(of(typed));
      default -> literal(of(typed));
    };
  }

  /** Returns the text of a value that {@link JdbcValues#objectOf} or an export has made. */
  public static String of(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    }
    if (value instanceof LocalDate date) {
      return moment(date, "");
    }
    if (value instanceof LocalDateTime time) {
      return moment(time.toLocalDate(), " " + time.toLocalTime());
    }
    if (value instanceof OffsetDateTime time) {
      return moment(time.toLocalDate(), " " + time.toLocalTime() + time.getOffset().getId());
    }
    return value.toString();
  }

  // PostgreSQL has no year 0, and takes no sign before a year.

  private static String moment(LocalDate date, String time) {
    boolean bc = date.getYear() < 1;
    String text =
        (bc
            ? date.toString()
                .replaceFirst("^-?\\d+", String.format(Locale.ROOT, "%04d", 1 - date.getYear()))
            : date.toString());
    return (text.charAt(0) == '+' ? text.substring(1) : text) + time + (bc ? " BC" : "");
  }
}

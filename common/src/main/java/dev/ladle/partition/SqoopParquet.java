package dev.ladle.partition;

import dev.ladle.rows.Batch;
import dev.ladle.rows.Column;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Schema;
import dev.ladle.rows.ValueParser;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import dev.ladle.run.LadleException;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/**
 * Sqoop's Parquet holds dates and times as milliseconds since 1970 in its own zone, and decimals as
 * text. This gives such columns their real types.
 *
 * @param declared the real types of some of the columns
 */
public record SqoopParquet(Schema declared, String zone) {
  /** The stored columns, with the declared types in place of Sqoop's. */
  Schema retype(Schema stored) {
    return new Schema(stored.columns().stream().map(this::retype).toList());
  }

  private Column retype(Column stored) {
    int index = declared.indexOf(stored.name());
    if (index < 0) {
      return stored;
    }
    ColumnType real = declared.type(index);
    boolean standsIn =
        switch (real.kind()) {
          case DECIMAL -> stored.type().kind() == ColumnType.Kind.STRING;
          case DATE, TIME, TIMESTAMP, TIMESTAMP_UTC, TIMESTAMP_INT96 ->
              stored.type().kind() == ColumnType.Kind.BIGINT;
          default -> false;
        };
    return standsIn ? new Column(stored.name(), real) : stored;
  }

  Batch convert(Batch rows, Location file) {
    Schema real = retype(rows.schema());
    Vector[] columns = new Vector[real.size()];
    for (int column = 0; column < columns.length; column++) {
      Vector stored = rows.column(column);
      columns[column] =
          stored.type().equals(real.type(column))
              ? stored
              : convert(stored, real.columns().get(column), file);
    }
    return new Batch(real, columns);
  }

  private Vector convert(Vector stored, Column column, Location file) {
    ZoneId writerZone = ZoneId.of(zone);
    Vector real = new Vector(column.type());
    for (int row = 0; row < stored.size(); row++) {
      if (stored.isNull(row)) {
        real.addNull();
        continue;
      }
      String text =
          column.type().kind() == ColumnType.Kind.DECIMAL
              ? ValuePrinter.show(stored, row)
              : time(Instant.ofEpochMilli(stored.value(row)), column.type(), writerZone);
      try {
        ValueParser.parse(text, real);
      } catch (ValueParser.BadValueException e) {
        throw new LadleException(
            file
                + ", column "
                + column.name()
                + ": "
                + Words.quoted(text)
                + " is not "
                + e.getMessage()
                + ". Check --schema, and that --sqoop-zone is the zone in which Sqoop ran.",
            e);
      }
    }
    return real;
  }

  // A date keeps its time of day, so that a wrong zone is an error and not the day before.
  private static String time(Instant instant, ColumnType type, ZoneId writerZone) {
    return switch (type.kind()) {
      case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format(instant.atZone(writerZone));
      case DATE, TIMESTAMP -> LocalDateTime.ofInstant(instant, writerZone).toString();
      default -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC).toString();
    };
  }
}

package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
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
 * @param origin the directory or file that errors name
 */
public record SqoopTypes(Schema declared, String zone, Location origin) implements BatchTransform {
  SqoopTypes in(Location file) {
    return new SqoopTypes(declared, zone, file);
  }

  @Override
  public Schema schema(Schema stored) {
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

  @Override
  public Batch apply(Batch rows) {
    Schema real = schema(rows.schema());
    return Batch.of(real, i -> convert(rows.column(i), real.columns().get(i)));
  }

  private Vector convert(Vector stored, Column column) {
    if (stored.type().equals(column.type())) {
      return stored;
    }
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
            e,
            "%s, column %s: %s is not %s. Check --schema, and that --sqoop-zone is the zone in"
                + " which Sqoop ran.",
            origin,
            column.name(),
            Words.quoted(text),
            e.getMessage());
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

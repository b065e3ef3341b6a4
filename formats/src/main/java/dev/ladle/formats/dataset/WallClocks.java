package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Int96Zones;
import java.time.ZoneId;

/**
 * Converts between instants and wall clocks, for columns that {@code wanted} has as the other kind.
 *
 * @param origin the directory that errors name
 */
public record WallClocks(Schema wanted, String zone, Location origin) implements BatchTransform {
  /** True if one type is an instant and the other a wall clock. */
  public static boolean differ(ColumnType one, ColumnType other) {
    return (one.isInstant() && other.kind() == ColumnType.Kind.TIMESTAMP)
        || (other.isInstant() && one.kind() == ColumnType.Kind.TIMESTAMP);
  }

  public static boolean isTime(ColumnType type) {
    return type.isInstant() || type.kind() == ColumnType.Kind.TIMESTAMP;
  }

  public static boolean differ(Schema stored, Schema wanted) {
    return stored.columns().stream().anyMatch(column -> !retype(column, wanted).equals(column));
  }

  private static Column retype(Column column, Schema wanted) {
    int index = wanted.indexOf(column.name());
    return index >= 0 && differ(column.type(), wanted.type(index))
        ? new Column(column.name(), wanted.type(index))
        : column;
  }

  @Override
  public Schema schema(Schema input) {
    return new Schema(input.columns().stream().map(column -> retype(column, wanted)).toList());
  }

  @Override
  public Batch apply(Batch rows) {
    Schema result = schema(rows.schema());
    return Batch.of(
        result,
        i ->
            result.type(i).equals(rows.schema().type(i))
                ? rows.column(i)
                : Int96Zones.convert(
                    rows.column(i),
                    result.type(i),
                    ZoneId.of(zone),
                    result.type(i).isInstant(),
                    origin));
  }
}

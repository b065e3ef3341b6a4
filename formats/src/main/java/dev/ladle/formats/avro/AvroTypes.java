package dev.ladle.formats.avro;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.run.LadleException;
import dev.ladle.formats.SqoopRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The Avro schema for Ladle's columns, and back. */
final class AvroTypes {
  static final String WRITER_ZONE = "writer.time.zone";
  private static final String COLUMN_NAME = "columnName";
  private static final String SQL_TYPE = "sqlType";
  private static final String TABLE_NAME = "tableName";

  private AvroTypes() {}

  static String text(dev.ladle.common.rows.Schema columns, @Nullable SqoopRecord sqoop) {
    return org.apache.avro.SchemaFormatter.format("json/pretty", of(columns.columns(), sqoop));
  }

  /** Without Sqoop's names, fields are in lower case, because Hive finds no other. */
  static Schema of(List<Column> columns, @Nullable SqoopRecord sqoop) {
    List<Schema.Field> fields = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (Column column : columns) {
      String lowerCase = column.name().toLowerCase(Locale.ROOT);
      String name =
          sqoop != null
              ? SqoopRecord.identifier(column.name())
              : lowerCase.matches("[a-z_]\\w*") ? lowerCase : SqoopRecord.identifier(lowerCase);
      if (!taken.add(name)) {
        throw new LadleException(
            "Two columns would both be called %s in Avro. Rename %s, or leave it out.",
            name, column.name());
      }
      Schema.Field field =
          new Schema.Field(
              name,
              Schema.createUnion(Schema.create(Schema.Type.NULL), of(column.type())),
              null,
              JsonProperties.NULL_VALUE);
      field.addProp(COLUMN_NAME, column.name());
      if (sqoop != null && sqoop.sqlTypes().containsKey(column.name())) {
        field.addProp(SQL_TYPE, String.valueOf(sqoop.sqlTypes().get(column.name())));
      }
      fields.add(field);
    }
    if (sqoop == null) {
      return Schema.createRecord("ladle", null, null, false, fields);
    }
    Schema record =
        Schema.createRecord(
            sqoop.name(), "Sqoop import of " + sqoop.table(), sqoop.namespace(), false, fields);
    record.addProp(TABLE_NAME, sqoop.table());
    return record;
  }

  private static Schema of(ColumnType type) {
    return switch (type.isText() ? Kind.STRING : type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case TINYINT, SMALLINT, INT -> Schema.create(Schema.Type.INT);
      case BIGINT -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case DECIMAL ->
          LogicalTypes.decimal(type.precision(), type.scale())
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP ->
          LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case TIMESTAMP_UTC ->
          LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      // This is the only timestamp that Hive reads, and like INT96 it is shown in the reader's
      // zone.
      case TIMESTAMP_INT96 ->
          LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));
      case STRING, TIME -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
    };
  }

  static String columnName(Schema.Field field) {
    return requireNonNullElse(field.getProp(COLUMN_NAME), field.name());
  }

  /** Returns null unless Sqoop, or Ladle in its place, wrote the schema. */
  static @Nullable SqoopRecord sqoopRecord(Schema record) {
    Map<String, Integer> sqlTypes = new HashMap<>();
    for (Schema.Field field : record.getFields()) {
      String type = requireNonNullElse(field.getProp(SQL_TYPE), "");
      if (type.matches("-?\\d{1,9}")) {
        sqlTypes.put(columnName(field), Integer.parseInt(type));
      }
    }
    String table = record.getProp(TABLE_NAME);
    return table == null
        ? null
        : new SqoopRecord(record.getName(), record.getNamespace(), table, sqlTypes);
  }

  /** Returns the field's type without the NULL of its union. */
  static Schema valueType(Schema.Field field) {
    List<Schema> values =
        field.schema().isUnion()
            ? field.schema().getTypes().stream()
                .filter(type -> type.getType() != Schema.Type.NULL)
                .toList()
            : List.of(field.schema());
    return values.size() == 1 ? values.get(0) : field.schema();
  }

  static Column column(Schema.Field field) {
    return new Column(
        columnName(field),
        valueType(field).getLogicalType() instanceof LogicalTypes.Decimal decimal
            ? ColumnType.decimal(decimal.getPrecision(), decimal.getScale())
            : ColumnType.of(kind(field).orElse(Kind.STRING)));
  }

  /** Returns empty for a nested field, and for one of a type that no column has. */
  static Optional<Kind> kind(Schema.Field field) {
    Schema type = valueType(field);
    LogicalType logical = type.getLogicalType();
    Kind kind =
        switch (logical == null ? type.getType().getName() : logical.getName()) {
          case "boolean" -> Kind.BOOLEAN;
          case "int" -> Kind.INT;
          case "long" -> Kind.BIGINT;
          case "float" -> Kind.FLOAT;
          case "double" -> Kind.DOUBLE;
          case "string", "enum" -> Kind.STRING;
          case "decimal" -> Kind.DECIMAL;
          case "bytes", "fixed" -> Kind.BINARY;
          case "date" -> Kind.DATE;
          case "timestamp-millis" -> Kind.TIMESTAMP_INT96;
          case "timestamp-micros" -> Kind.TIMESTAMP_UTC;
          case "local-timestamp-millis", "local-timestamp-micros" -> Kind.TIMESTAMP;
          default -> null;
        };
    return Optional.ofNullable(kind);
  }
}

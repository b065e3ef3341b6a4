package dev.ladle.tables.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.tables.Comments;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Turns Ladle's columns into Iceberg's, and keeps each column's id from one version to the next.
 */
final class IcebergSchemas {
  private IcebergSchemas() {}

  /**
   * Returns the columns of a period's files. Iceberg has no INT96, and a log's files hold their
   * partition.
   */
  static Schema stored(Manifest manifest) {
    Stream<Column> own =
        manifest.columns().stream()
            .map(
                column ->
                    column.type().isInstant()
                        ? new Column(column.name(), ColumnType.of(ColumnType.Kind.TIMESTAMP_UTC))
                        : column);
    return new Schema(
        Stream.concat(
                own,
                partitionColumns(manifest).stream()
                    .map(name -> new Column(name, ColumnType.of(ColumnType.Kind.STRING))))
            .toList());
  }

  static List<String> partitionColumns(Manifest manifest) {
    return manifest.provenance().mode() == SyncMode.APPEND
        ? Versions.layout(manifest).columns()
        : List.of();
  }

  static Type.PrimitiveType of(ColumnType type) {
    return switch (type.isText() ? ColumnType.Kind.STRING : type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case TINYINT, SMALLINT, INT -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMP_UTC, TIMESTAMP_INT96 -> Types.TimestampType.withZone();
      case STRING, TIME -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
    };
  }

  static org.apache.iceberg.Schema first(Manifest manifest) {
    List<NestedField> fields =
        evolve(new org.apache.iceberg.Schema(), 0, manifest, manifest, Reporter.NONE).columns();
    return identified(
        new org.apache.iceberg.Schema(fields.stream().map(NestedField::asRequired).toList()),
        manifest,
        List.of());
  }

  /**
   * Declares the key as the identifier fields, which must be required and no floats. Iceberg lets a
   * column become optional, and never required again.
   *
   * @param added the files that are new to the table
   */
  static org.apache.iceberg.Schema identified(
      org.apache.iceberg.Schema schema,
      Manifest manifest,
      List<org.apache.iceberg.DataFile> added) {
    List<NestedField> key =
        schema.columns().stream()
            .filter(field -> manifest.sortedBy().stream().anyMatch(field.name()::equalsIgnoreCase))
            .toList();
    boolean allowed =
        partitionColumns(manifest).isEmpty()
            && key.stream()
                .allMatch(
                    field ->
                        field.isRequired()
                            && !Set.of("float", "double").contains(field.type().toString())
                            && added.stream()
                                .allMatch(
                                    file ->
                                        file.nullValueCounts() != null
                                            && Objects.equals(
                                                file.nullValueCounts().get(field.fieldId()), 0L)));
    Set<Integer> ids = allowed ? key.stream().map(NestedField::fieldId).collect(toSet()) : Set.of();
    return new org.apache.iceberg.Schema(
        schema.columns().stream()
            .map(field -> ids.contains(field.fieldId()) ? field : field.asOptional())
            .toList(),
        ids);
  }

  /** A column that has no comment in the source keeps the one that a user gave it. */
  static org.apache.iceberg.Schema commented(org.apache.iceberg.Schema schema, Comments comments) {
    return new org.apache.iceberg.Schema(
        schema.columns().stream()
            .map(
                field ->
                    comments.columns().getOrDefault(field.name(), "").isEmpty()
                        ? field
                        : NestedField.from(field)
                            .withDoc(comments.columns().get(field.name()))
                            .build())
            .toList());
  }

  /**
   * A column keeps its id under a new name, and under a type that Iceberg can promote it to.
   *
   * @param was the manifest that gave the old columns their names
   */
  static org.apache.iceberg.Schema evolve(
      org.apache.iceberg.Schema old,
      int lastId,
      Manifest was,
      Manifest manifest,
      Reporter reporter) {
    boolean log = !partitionColumns(manifest).isEmpty();
    List<NestedField> left = new ArrayList<>(old.columns());
    List<NestedField> fields = new ArrayList<>();
    Schema columns = stored(manifest);
    int id = lastId;
    for (Column column : columns.columns()) {
      Type.PrimitiveType type = of(column.type());

      NestedField before =
          left.stream()
              .filter(field -> was.isSameColumn(field.name(), manifest, column.name()))
              .findFirst()
              .or(
                  () ->
                      left.stream()
                          .filter(
                              field ->
                                  was.sourceName(field.name()).isEmpty()
                                      && field.name().equalsIgnoreCase(column.name()))
                          .findFirst())
              .orElse(null);
      if (before != null && TypeUtil.isPromotionAllowed(before.type(), type)) {
        left.remove(before);
        fields.add(NestedField.from(before).withName(column.name()).ofType(type).build());
      } else if (before != null
          && log
          && TypeUtil.isPromotionAllowed(type, before.type().asPrimitiveType())) {
        left.remove(before);
        fields.add(NestedField.from(before).withName(column.name()).build());
      } else {
        fields.add(NestedField.optional(++id, column.name(), type));
      }
    }
    // A log's earlier periods are not rewritten, so they still need the columns that this one
    // lacks.
    for (NestedField field : log ? left : List.<NestedField>of()) {
      String name =
          columns.indexOf(field.name()) < 0 ? field.name() : field.name() + "_" + field.fieldId();
      if (!name.equals(field.name())) {
        reporter.warning(
            Warning.SCHEMA_CHANGE,
            "Iceberg cannot change the type of column %s, so earlier periods show their values in"
                + " %s.",
            field.name(),
            name);
      }
      fields.add(NestedField.from(field).withName(name).build());
    }
    return new org.apache.iceberg.Schema(fields);
  }

  static PartitionSpec partitioning(org.apache.iceberg.Schema schema, Manifest manifest) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    partitionColumns(manifest).forEach(spec::identity);
    return spec.build();
  }

  /**
   * Times of day and very wide decimals are sorted as numbers but stored as text, so the order ends
   * before them.
   */
  static SortOrder order(org.apache.iceberg.Schema schema, Manifest manifest) {
    return ordering(schema, manifest).build();
  }

  static SortOrder.Builder ordering(org.apache.iceberg.Schema schema, Manifest manifest) {
    SortOrder.Builder order = SortOrder.builderFor(schema);
    new Key(manifest.schema(), manifest.sortedBy())
        .schema().columns().stream()
            .takeWhile(
                column -> !column.type().isText() || column.type().kind() == ColumnType.Kind.STRING)
            .forEach(column -> order.asc(column.name()));
    return order;
  }
}

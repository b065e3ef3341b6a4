package dev.ladle.catalog.metastore;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.catalog.HiveColumn;
import dev.ladle.catalog.HiveTable;
import dev.ladle.catalog.HiveText;
import dev.ladle.catalog.TableDefinition;
import dev.ladle.catalog.TableName;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.format.registry.Formats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/** Translates between {@link HiveTable} and the metastore's own description of a table. */
final class ThriftTables {
  private static final String EXTERNAL = "EXTERNAL_TABLE";
  private static final String MANAGED = "MANAGED_TABLE";

  private ThriftTables() {}

  static Table toThrift(HiveTable table, String owner) {
    TextLayout text = table.format().textLayout();
    FileFormat.HiveStorage classes = table.format().hiveStorage();
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(fields(table.columns()));
    storage.setLocation(table.location());
    storage.setInputFormat(classes.input());
    storage.setOutputFormat(classes.output());
    storage.setSerdeInfo(
        new SerDeInfo(
            null,
            classes.serde(),
            text == null ? Map.of("serialization.format", "1") : HiveText.properties(text)));
    storage.setNumBuckets(-1);
    storage.setBucketCols(List.of());
    storage.setSortCols(List.of());
    storage.setParameters(Map.of());

    boolean external = table.ownership() == TableDefinition.Ownership.EXTERNAL;
    Table thrift = new Table();
    thrift.setDbName(table.name().database());
    thrift.setTableName(table.name().table());
    thrift.setOwner(owner);
    thrift.setSd(storage);
    thrift.setPartitionKeys(fields(Stream.ofNullable(table.partitionColumn()).toList()));
    thrift.setTableType(external ? EXTERNAL : MANAGED);
    thrift.setParameters(new HashMap<>());
    if (external) {
      // Without this the metastore makes it a managed table, whatever its type says.
      thrift.putToParameters("EXTERNAL", "TRUE");
    }
    if (!table.comment().isEmpty()) {
      thrift.putToParameters("comment", table.comment());
    }
    return thrift;
  }

  static List<FieldSchema> fields(List<HiveColumn> columns) {
    return columns.stream()
        .map(
            column ->
                new FieldSchema(
                    column.name(),
                    column.type(),
                    column.comment().isEmpty() ? null : column.comment()))
        .toList();
  }

  /** Fails for a table that Ladle cannot write correctly. */
  static HiveTable fromThrift(Table table) {
    TableName name = new TableName(table.getDbName(), table.getTableName());
    Optional<String> obstacle = obstacle(table);
    if (obstacle.isPresent()) {
      throw name.refusal(
          obstacle.get(),
          "Name a plain Parquet or text table, or a new one, and fill this one from it with INSERT"
              + " ... SELECT");
    }
    StorageDescriptor storage = table.getSd();
    FileFormat format = formatOf(storage).orElseThrow();
    return new HiveTable(
        name,
        table.getParameters().getOrDefault("comment", ""),
        storage.getCols().stream().map(ThriftTables::column).toList(),
        format.textLayout() == null
            ? format
            : Formats.text(HiveText.layoutOf(name, properties(table))),
        storage.getLocation(),
        table.getPartitionKeys().stream().map(ThriftTables::column).findFirst().orElse(null),
        EXTERNAL.equals(table.getTableType())
            ? TableDefinition.Ownership.EXTERNAL
            : TableDefinition.Ownership.MANAGED);
  }

  private static Optional<String> obstacle(Table table) {
    if (!EXTERNAL.equals(table.getTableType()) && !MANAGED.equals(table.getTableType())) {
      return Optional.of("it is a view");
    }
    StorageDescriptor storage = table.getSd();
    Map<String, String> properties = properties(table);
    String serde = String.valueOf(storage.getSerdeInfo().getSerializationLib());
    String provider = properties.getOrDefault("spark.sql.sources.provider", "hive");
    FileFormat format = formatOf(storage).orElse(null);
    String cause = null;
    if (Boolean.parseBoolean(properties.get("transactional"))) {
      cause = "it is transactional";
    } else if (properties.containsKey("storage_handler")) {
      cause = "it is stored by " + properties.get("storage_handler");
    } else if (!provider.equalsIgnoreCase("hive")) {
      cause = "it is a Spark data source table (USING " + provider + ")";
    } else if (serde.endsWith(".OrcSerde")) {
      cause = "it is stored as ORC";
    } else if (format == null) {
      cause = "it uses the SerDe " + serde;
    } else if (!format.hiveStorage().input().equals(storage.getInputFormat())) {
      cause = "it is read by " + storage.getInputFormat();
    } else if (storage.getBucketColsSize() > 0) {
      cause = "it is bucketed";
    } else if (storage.isStoredAsSubDirectories()) {
      cause = "it keeps skewed values in directories of their own";
    } else if (Boolean.parseBoolean(properties.get("parquet.column.index.access"))) {
      cause = "it sets parquet.column.index.access";
    } else if (table.getPartitionKeysSize() > 1) {
      cause =
          table.getPartitionKeys().stream()
              .map(FieldSchema::getName)
              .collect(joining(", ", "it has several partition columns (", ")"));
    }
    return Optional.ofNullable(cause);
  }

  private static Optional<FileFormat> formatOf(StorageDescriptor storage) {
    String serde = storage.getSerdeInfo().getSerializationLib();
    return Formats.ALL.stream()
        .filter(format -> format.hiveStorage().serde().equals(serde))
        .findFirst();
  }

  // A SerDe sees both sets, and the table's win.
  private static Map<String, String> properties(Table table) {
    Map<String, String> properties =
        new HashMap<>(requireNonNullElse(table.getSd().getSerdeInfo().getParameters(), Map.of()));
    properties.putAll(table.getParameters());
    return properties;
  }

  private static HiveColumn column(FieldSchema field) {
    return new HiveColumn(
        field.getName(), field.getType(), requireNonNullElse(field.getComment(), ""));
  }
}

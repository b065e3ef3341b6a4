package dev.ladle.tables.hive.metastore;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.hive.HiveColumn;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.HiveText;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    thrift.setPartitionKeys(fields(table.partitionColumns()));
    thrift.setTableType(external ? EXTERNAL : MANAGED);
    thrift.setParameters(new HashMap<>(table.properties()));
    if (external) {
      // Without this the metastore makes it a managed table, whatever its type says.
      thrift.putToParameters("EXTERNAL", "TRUE");
    }
    if (!table.comment().isEmpty()) {
      thrift.putToParameters("comment", table.comment());
    }
    return thrift;
  }

  static boolean isIceberg(Table table) {
    return "iceberg".equalsIgnoreCase(table.getParameters().get("table_type"));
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
    obstacleToReading(table, table.getSd())
        .or(() -> obstacleToWriting(table))
        .ifPresent(
            cause -> {
              throw nameOf(table)
                  .refusal(
                      cause,
                      "Name an external table of Parquet, ORC, Avro or text, or a new one, and fill"
                          + " this one from it with INSERT ... SELECT");
            });
    return readable(table);
  }

  /** Fails for a table whose rows Ladle cannot work out from its files. */
  static HiveTable readable(Table table) {
    HivePartition files = partition(table, table.getSd());
    Map<String, String> compression = new HashMap<>(properties(table, table.getSd()));
    compression.keySet().retainAll(Set.of(files.format().hiveStorage().compressionProperty()));
    return new HiveTable(
        nameOf(table),
        table.getParameters().getOrDefault("comment", ""),
        files.columns(),
        files.format(),
        files.location(),
        table.getPartitionKeys().stream().map(ThriftTables::column).toList(),
        EXTERNAL.equals(table.getTableType())
            ? TableDefinition.Ownership.EXTERNAL
            : TableDefinition.Ownership.MANAGED,
        compression);
  }

  /** {@code storage} is the table's own, or one of its partitions'. */
  static HivePartition partition(Table table, StorageDescriptor storage) {
    obstacleToReading(table, storage)
        .ifPresent(
            cause -> {
              throw new LadleException(
                  "Cannot read the Hive table %s: %s. Copy its rows into a plain table with CREATE"
                      + " EXTERNAL TABLE ... AS SELECT, and name that.",
                  nameOf(table), cause);
            });
    FileFormat format = formatOf(storage).orElseThrow();
    return new HivePartition(
        storage.getLocation(),
        format.textLayout() == null
            ? format
            : Formats.text(HiveText.layoutOf(nameOf(table), properties(table, storage)))
                .withCompressionOf(format),
        storage.getCols().stream().map(ThriftTables::column).toList());
  }

  private static TableName nameOf(Table table) {
    return new TableName(table.getDbName(), table.getTableName());
  }

  private static Optional<String> obstacleToReading(Table table, StorageDescriptor storage) {
    if (isIceberg(table)) {
      throw new LadleException(
          "%s is an Iceberg table, which this command cannot reach through Hive. To read one that"
              + " ladle sync keeps, name its directory, %s; to write, name another table.",
          nameOf(table), storage.getLocation());
    }
    if (!EXTERNAL.equals(table.getTableType()) && !MANAGED.equals(table.getTableType())) {
      return Optional.of("it is a view");
    }
    Map<String, String> properties = properties(table, storage);
    String serde = String.valueOf(storage.getSerdeInfo().getSerializationLib());
    String provider = properties.getOrDefault("spark.sql.sources.provider", "hive");
    String cause = null;
    if (Boolean.parseBoolean(properties.get("transactional"))) {
      cause = "it is transactional";
    } else if (properties.containsKey("storage_handler")) {
      cause = "it is stored by " + properties.get("storage_handler");
    } else if (!provider.equalsIgnoreCase("hive")) {
      cause = "it is a Spark data source table (USING " + provider + ")";
    } else if (Formats.ALL.stream()
        .noneMatch(format -> format.hiveStorage().serde().equals(serde))) {
      cause = "it uses the SerDe " + serde;
    } else if (formatOf(storage).isEmpty()) {
      cause = "it is read by " + storage.getInputFormat();
    } else if (storage.isStoredAsSubDirectories()) {
      cause = "it keeps skewed values in directories of their own";
    } else if (Boolean.parseBoolean(properties.get("parquet.column.index.access"))) {
      cause = "it sets parquet.column.index.access";
    }
    return Optional.ofNullable(cause);
  }

  private static Optional<String> obstacleToWriting(Table table) {
    if (table.getSd().getBucketColsSize() > 0) {
      return Optional.of("it is bucketed");
    }
    // Hive would show NULL in every field whose spelling differs from that schema's.

    return Stream.of("avro.schema.url", "avro.schema.literal")
        .filter(properties(table, table.getSd())::containsKey)
        .findFirst()
        .map(property -> "it takes its columns from " + property);
  }

  private static Optional<FileFormat> formatOf(StorageDescriptor storage) {
    return Stream.concat(
            Formats.ALL.stream(), Stream.of(Formats.TEXT.withCompression(Compression.LZO)))
        .filter(
            format ->
                format.hiveStorage().serde().equals(storage.getSerdeInfo().getSerializationLib())
                    && format.hiveStorage().input().equals(storage.getInputFormat()))
        .findFirst();
  }

  // A SerDe sees both sets, and the table's win.
  private static Map<String, String> properties(Table table, StorageDescriptor storage) {
    Map<String, String> properties =
        new HashMap<>(requireNonNullElse(storage.getSerdeInfo().getParameters(), Map.of()));
    properties.putAll(table.getParameters());
    return properties;
  }

  private static HiveColumn column(FieldSchema field) {
    return new HiveColumn(
        field.getName(), field.getType(), requireNonNullElse(field.getComment(), ""));
  }
}

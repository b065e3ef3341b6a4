package dev.ladle.tables.hive.metastore;

import static java.util.Objects.requireNonNull;

import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.iceberg.IcebergCatalog;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** An Iceberg table in Hive's metastore, kept and locked as Iceberg's own Hive catalog does it. */
record MetastoreIceberg(MetastoreSite site, TableName name) implements IcebergCatalog {
  private static final String POINTER = "metadata_location";

  @Override
  public Optional<TableMetadata> load(FileIO files) {
    try (HiveCatalog hive = HiveCatalog.connect(site)) {
      return fetch(hive)
          .map(table -> TableMetadataParser.read(files, table.getParameters().get(POINTER)));
    }
  }

  private Optional<Table> fetch(HiveCatalog hive) {
    Optional<Table> table = hive.fetch(name);
    if (table.isPresent() && !ThriftTables.isIceberg(table.get())) {
      throw name.refusal(
          "it exists, and is not an Iceberg table",
          "Rename it, or give the Iceberg table another name with --hive-snapshot-table, or"
              + " --hive-increment-table for an append table");
    }
    return table;
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files)
      throws IOException {
    String expected = base == null ? null : base.metadataFileLocation();
    String written =
        String.format(
            Locale.ROOT,
            "%s/metadata/%05d-ladle-%s.metadata.json",
            next.location(),
            expected == null
                ? 0
                : Integer.parseInt("0" + expected.replaceFirst(".*/v?(\\d{0,9})[^/]*", "$1")) + 1,
            UUID.randomUUID());
    TableMetadataParser.overwrite(next, files.newOutputFile(written));
    try (HiveCatalog hive = HiveCatalog.connect(site)) {
      if (base == null) {
        hive.createDatabase(name.database());
      }
      try (MetastoreLock lock =
          next.propertyAsBoolean(TableProperties.HIVE_LOCK_ENABLED, true)
              ? MetastoreLock.take(hive.connection(), name)
              : null) {
        Table table = fetch(hive).orElse(null);
        if (!Objects.equals(expected, table == null ? null : table.getParameters().get(POINTER))) {
          files.deleteFile(written);
          throw new CommitFailedException("another engine committed to %s", name);
        }
        if (lock != null) {
          lock.checkHeld();
        }
        if (table == null) {
          hive.connection()
              .run(
                  "create the table " + name,
                  client -> client.create_table(pointed(newTable(next), next, written)));
        } else {
          alter(hive, pointed(table, next, written), next, requireNonNull(expected));
        }
      }
    }
    CatalogUtil.deleteRemovedMetadataFiles(files, base, next);
  }

  private void alter(HiveCatalog hive, Table table, TableMetadata next, String expected) {
    List<FieldSchema> before = table.getSd().getCols();
    table.putToParameters("previous_" + POINTER, expected);
    // Newer metastores compare the pointer themselves, which is all that guards a table without
    // locks.
    EnvironmentContext context =
        new EnvironmentContext(
            Map.of(
                "DO_NOT_UPDATE_STATS",
                "true",
                "expected_parameter_key",
                POINTER,
                "expected_parameter_value",
                expected));
    hive.connection()
        .run(
            "alter the table " + name,
            client -> {
              try {
                table.getSd().setCols(columns(next));
                client.alter_table_with_environment_context(
                    name.database(), name.table(), table, context);
              } catch (InvalidOperationException incompatibleTypes) {
                // The metastore compares columns by position. Readers take theirs from Iceberg's
                // metadata.
                table.getSd().setCols(before);
                client.alter_table_with_environment_context(
                    name.database(), name.table(), table, context);
              }
            });
  }

  private Table newTable(TableMetadata metadata) {
    Table table =
        ThriftTables.toThrift(
            new HiveTable(
                name,
                "",
                List.of(),
                Formats.TEXT,
                metadata.location(),
                List.of(),
                TableDefinition.Ownership.EXTERNAL,
                Map.of("table_type", "ICEBERG")),
            HiveCatalog.userName());
    table.getSd().setCols(columns(metadata));
    // These cannot be run, so an engine without Iceberg fails where it would otherwise misread the
    // files.
    table.getSd().setInputFormat("org.apache.hadoop.mapred.FileInputFormat");
    table.getSd().setOutputFormat("org.apache.hadoop.mapred.FileOutputFormat");
    return table;
  }

  private static Table pointed(Table table, TableMetadata metadata, String location) {
    table.putToParameters(POINTER, location);
    table.putToParameters("uuid", metadata.uuid());
    table
        .getParameters()
        .keySet()
        .removeIf(
            key ->
                key.startsWith("current-")
                    || key.equals("metadata_hash")
                    || key.equals("snapshot-count"));
    return table;
  }

  private static List<FieldSchema> columns(TableMetadata metadata) {
    return metadata.schema().columns().stream()
        .map(
            field ->
                new FieldSchema(
                    field.name().replaceAll("[,:;]", "_"), hiveType(field.type()), field.doc()))
        .toList();
  }

  private static String hiveType(Type type) {
    return type.equals(Types.LongType.get())
        ? "bigint"
        : type instanceof Types.TimestampType ? "timestamp" : type.toString().replace(" ", "");
  }

  @Override
  public String toString() {
    return name + " in the Hive metastore";
  }
}

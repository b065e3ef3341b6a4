package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.imports.HiveRequest;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.TableName;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sqoop's options for the Hive table that an import creates or fills. */
public final class HiveTableOptions {
  @Option(
      names = "--hive-import",
      description = "Write into a Hive table, and create it if need be.")
  private boolean enabled;

  @Option(names = "--hive-database", paramLabel = "NAME", description = "Its database (default).")
  private @Nullable String database;

  @Option(names = "--hive-table", paramLabel = "NAME", description = "Its name (the source's).")
  private @Nullable String table;

  @Option(names = "--hive-overwrite", description = "Replace the table's or the partition's rows.")
  private boolean overwrite;

  @Option(names = "--hive-partition-key", paramLabel = "COL", description = "Its partition column.")
  private @Nullable String partitionKey;

  @Option(
      names = "--hive-partition-value",
      paramLabel = "TEXT",
      description = "The partition to fill.")
  private @Nullable String partitionValue;

  @Option(names = "--create-hive-table", description = "Fail if the table exists.")
  private boolean mustBeNew;

  @Option(
      names = "--external-table-dir",
      paramLabel = "DIR",
      description = "Make a new table external, and put it here.")
  private @Nullable String externalDirectory;

  @Option(
      names = "--map-column-hive",
      paramLabel = "COL=TYPE,...",
      description = "Types for a new table's columns.")
  private @Nullable String types;

  @Mixin private MetastoreOptions metastore = new MetastoreOptions();

  public boolean isEnabled() {
    return enabled;
  }

  public boolean overwrites() {
    return overwrite;
  }

  public boolean namesTable() {
    return table != null;
  }

  public boolean namesDirectory() {
    return externalDirectory != null;
  }

  public Catalog connect(CommandContext context, Storage storage) {
    return MetastoreOptions.connect(metastore.site(context), storage);
  }

  /** Checks the options of a command that imports rows. */
  public @Nullable String partitionKey() {
    return partitionKey;
  }

  public @Nullable String partitionValue() {
    return partitionValue;
  }

  public Map<String, String> types() {
    return ColumnPairs.parse(types, "--map-column-hive");
  }

  /**
   * Checks the options of a command that imports rows. With {@code ofDay}, the day is the
   * partition's value.
   */
  public void check(boolean ofDay, Reporter reporter) {
    if (enabled
        && (partitionKey == null ? partitionValue != null : partitionValue == null && !ofDay)) {
      throw new UsageException(
          "--hive-partition-key and --hive-partition-value go together. Give both or neither.");
    }
    if (!enabled && externalDirectory != null) {
      throw new UsageException(
          "--external-table-dir needs --hive-import. Add that, or use --target-dir.");
    }
    if (!enabled
        && (overwrite
            || mustBeNew
            || metastore.isGiven()
            || Stream.of(database, table, partitionKey, partitionValue, types)
                .anyMatch(Objects::nonNull))) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "Without --hive-import the other Hive options are ignored, and no table is written.");
    }
  }

  /** HCatalog uses only the partition, the types and the metastore. */
  public void checkBesideHCatalog(Reporter reporter) {
    if (overwrite
        || mustBeNew
        || Stream.of(database, table, externalDirectory).anyMatch(Objects::nonNull)) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "As in Sqoop, --hive-overwrite and the options that name or create a table for"
              + " --hive-import are ignored beside --hcatalog-table. The rows are added.");
    }
  }

  /** Checks the options of a command that imports no rows. */
  public void warnOfRowOptions(Reporter reporter) {
    if (overwrite || partitionValue != null) {
      reporter.notice(
          "No rows are loaded, so --hive-overwrite and --hive-partition-value are ignored.");
    }
  }

  /** {@code cleared} is what {@code --delete-target-dir} applies to. */
  public HiveRequest request(
      String sourceTable, @Nullable Location cleared, @Nullable LocalDate day, Storage storage) {
    String[] parts =
        requireNonNullElse(table, sourceTable).replace("`", "").split("\\.", table == null ? 1 : 2);
    if (parts.length == 2 && database != null && !database.equalsIgnoreCase(parts[0])) {
      throw new UsageException(
          "--hive-table and --hive-database name different databases. Leave one out.");
    }
    return new HiveRequest(
        new TableName(
            parts.length == 2 ? parts[0] : requireNonNullElse(database, "default"),
            parts[parts.length - 1]),
        partitionKey == null ? Map.of() : Collections.singletonMap(partitionKey, partitionValue),
        types(),
        externalDirectory == null ? null : storage.resolve(externalDirectory),
        cleared,
        mustBeNew ? HiveRequest.Creation.MUST_BE_NEW : HiveRequest.Creation.IF_ABSENT,
        null,
        day);
  }
}

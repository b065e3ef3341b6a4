package dev.ladle.cli.options;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.Values;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.tables.hive.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Sqoop's options that name a Hive table through HCatalog. */
public final class HCatalogOptions {
  @Option(
      names = "--hcatalog-table",
      paramLabel = "NAME",
      description = "The Hive table, whose columns are matched by name.")
  private @Nullable String table;

  @Option(
      names = "--hcatalog-database",
      paramLabel = "NAME",
      description = "Its database (default).")
  private @Nullable String database;

  @Option(
      names = "--hcatalog-partition-keys",
      paramLabel = "COLS",
      description = "The partition columns that have a fixed value.")
  private @Nullable String keys;

  @Option(
      names = "--hcatalog-partition-values",
      paramLabel = "VALUES",
      description = "Those values, with commas between.")
  private @Nullable String values;

  /** Warns of the other options if no table is named. */
  public boolean isEnabled(Reporter reporter) {
    if (table == null && (database != null || keys != null || values != null)) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "Without --hcatalog-table the other HCatalog options are ignored, as in Sqoop.");
    }
    return table != null;
  }

  public TableName name() {
    TableName name =
        TableName.parse(requireNonNull(table), requireNonNullElse(database, "default"));
    if (database != null && !database.equalsIgnoreCase(name.database())) {
      throw new UsageException(
          "--hcatalog-table and --hcatalog-database name different databases. Leave one out.");
    }
    return name;
  }

  /** As in Sqoop, Hive's two options serve where HCatalog's are not given. */
  public Map<String, String> partition(@Nullable String hiveKey, @Nullable String hiveValue) {
    boolean own = keys != null || values != null;
    List<String> columns = own ? Values.names(keys) : Stream.ofNullable(hiveKey).toList();
    List<String> texts = own ? Values.names(values) : Stream.ofNullable(hiveValue).toList();
    Map<String, String> partition = new LinkedHashMap<>();
    IntStream.range(0, Math.min(columns.size(), texts.size()))
        .forEach(i -> partition.put(columns.get(i).toLowerCase(Locale.ROOT), texts.get(i)));
    if (partition.size() != columns.size()
        || partition.size() != texts.size()
        || columns.contains("")
        || texts.contains("")) {
      throw new UsageException(
          "The partition has %s and %s. Name each key once, and give each a value that is not"
              + " empty.",
          Words.count(columns.size(), "key"), Words.count(texts.size(), "value"));
    }
    return partition;
  }
}

package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.iceberg.IcebergCatalog;
import dev.ladle.tables.manifest.SyncMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether a copy is an Iceberg table, and in which catalog. */
public final class IcebergOptions {

  @Option(
      names = "--table-format",
      paramLabel = "HOW",
      description =
          "hive for a directory for each period, or iceberg for one table with a tag for each (as"
              + " before, or else hive).")
  private @Nullable TableFormat format;

  @Option(
      names = "--iceberg-rest",
      paramLabel = "URL",
      description = "The Iceberg REST catalog that keeps the table.")
  private @Nullable String url;

  @Option(
      names = "--iceberg-glue",
      description = "Keep the Iceberg table in AWS Glue's Data Catalog.")
  private boolean glue;

  @Option(
      names = "--iceberg-managed",
      description = "Let that catalog choose where a new table lies.")
  private boolean managed;

  @Option(
      names = "--iceberg-table",
      paramLabel = "NAME",
      description = "The table there, as in 'lake.{table}' ({database}.dwd_{table}).")
  private @Nullable String name;

  @Option(
      names = "--iceberg-properties",
      paramLabel = "FILE",
      description = "KEY=VALUE lines for that catalog's client, such as warehouse and token.")
  private @Nullable Path properties;

  /** Returns null if the copy keeps the format that it has. */
  public @Nullable TableFormat format() {
    if (url != null && glue) {
      throw new UsageException(
          "--iceberg-rest and --iceberg-glue each name a catalog. Leave one of them out.");
    }
    if (!namesCatalog() && (name != null || properties != null || managed)) {
      throw new UsageException(
          "%s is used only with --iceberg-rest or --iceberg-glue. Give one of those too.",
          name != null
              ? "--iceberg-table"
              : managed ? "--iceberg-managed" : "--iceberg-properties");
    }
    if (namesCatalog() && format == TableFormat.HIVE) {
      throw new UsageException(
          "%s keeps Iceberg tables, and --table-format says hive. Leave one of them out.",
          glue ? "--iceberg-glue" : "--iceberg-rest");
    }
    return namesCatalog() ? TableFormat.ICEBERG : format;
  }

  private boolean namesCatalog() {
    return url != null || glue;
  }

  /**
   * Returns null unless a catalog is named. {@code source} gives the database that the URL names.
   */
  @Nullable IcebergCatalog catalog(
      Supplier<String> table, SyncMode mode, Supplier<Optional<String>> source, Storage storage) {
    if (format() != TableFormat.ICEBERG || !namesCatalog()) {
      return null;
    }
    if (url != null && !url.matches("(?i)https?://[^/@\\s]+(/[^\\s?]*)?")) {
      throw new UsageException(
          "--iceberg-rest is not a plain http or https address. Write it as in"
              + " https://catalog:8181, and put a login into --iceberg-properties.");
    }
    String filled =
        requireNonNullElse(
                name, mode == SyncMode.APPEND ? "{database}.ods_{table}" : "{database}.dwd_{table}")
            .strip();
    if (filled.contains("{")) {
      String[] parts = table.get().split("\\.", 2);
      filled = filled.replace("{table}", parts[parts.length - 1].replace('.', '_'));
      if (filled.contains("{database}")) {
        filled =
            filled.replace(
                "{database}",
                parts.length == 2
                    ? parts[0]
                    : source
                        .get()
                        .orElseThrow(
                            () ->
                                new UsageException(
                                    "No option names the source's database, which is the table's"
                                        + " namespace in the catalog. Give --iceberg-table, or"
                                        + " --table as in shop.orders.")));
      }
    }
    if (!filled.matches("[^.{}/]+(\\.[^.{}/]+)+")) {
      throw new UsageException(
          "--iceberg-table is %s. Write NAMESPACE.TABLE; only {database} and {table} are filled"
              + " in.",
          Words.quoted(filled));
    }
    // Glue has only lower-case names.
    return new CatalogAccess(
            url,
            List.of((glue ? filled.toLowerCase(Locale.ROOT) : filled).split("\\.", -1)),
            properties == null ? null : properties.toAbsolutePath().toString())
        .open(managed, storage);
  }
}

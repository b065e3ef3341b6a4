package dev.ladle.cli.database;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.options.CsvOptions;
import dev.ladle.cli.options.HCatalogOptions;
import dev.ladle.cli.options.InputTextOptions;
import dev.ladle.cli.options.MetastoreOptions;
import dev.ladle.cli.options.TextOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.TextLayout;
import dev.ladle.merger.csv.CsvDialect;
import dev.ladle.pipeline.exports.ExportSource;
import dev.ladle.pipeline.hive.HiveFiles;
import dev.ladle.tables.hive.Catalog;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What an export reads: files, or a Hive table. */
final class ExportSourceOptions {
  @Option(
      names = "--export-dir",
      paramLabel = "DIR",
      description = "The files: a directory of text, Parquet, ORC or Avro, or one file.")
  private @Nullable String directory;

  @Mixin private CsvOptions csv = new CsvOptions();
  @Mixin private HCatalogOptions hcatalog = new HCatalogOptions();

  @Option(names = "--hive-partition-key", hidden = true)
  private @Nullable String partitionKey;

  @Option(names = "--hive-partition-value", hidden = true)
  private @Nullable String partitionValue;

  @Mixin private MetastoreOptions metastore = new MetastoreOptions();
  @Mixin private TextOptions text = new TextOptions();
  @Mixin private InputTextOptions inputText = new InputTextOptions();

  /** Returns null unless a Hive table is read. */
  @Nullable Catalog connect(CommandContext context, Storage storage) {
    if (hcatalog.isEnabled(context.reporter()) == (directory != null)) {
      throw new UsageException("Give exactly one of --export-dir and --hcatalog-table.");
    }
    if (directory != null
        && (partitionKey != null || partitionValue != null || metastore.isGiven())) {
      throw new UsageException(
          "--hive-partition-key, --hive-partition-value and --hive-metastore need --hcatalog-table."
              + " Leave them out, and name the partition in --export-dir.");
    }
    return directory != null ? null : MetastoreOptions.connect(metastore.site(context), storage);
  }

  ExportSource source(
      @Nullable Catalog catalog, Storage storage, Location scratch, Reporter reporter) {
    CsvDialect dialect = csv.dialect();
    if (dialect != null && (catalog != null || text.isGiven() || inputText.isGiven())) {
      throw new UsageException(
          "--csv reads one file, whose header says how it is written. Give it with --export-dir,"
              + " and leave out the options for text.");
    }
    if (dialect != null) {
      return new ExportSource.Csv(
          storage.resolve(requireNonNull(directory)), dialect, scratch, reporter);
    }
    if (catalog == null) {
      return new ExportSource.Directory(
          storage.resolve(requireNonNull(directory)), layout(reporter));
    }
    if (text.isGiven() || inputText.isGiven()) {
      reporter.notice("The Hive table says how it is stored, so the options for text are ignored.");
    }
    Optional<String> iceberg = catalog.icebergLocation(hcatalog.name());
    if (iceberg.isPresent()) {
      if (!hcatalog.partition(partitionKey, partitionValue).isEmpty()) {
        throw new UsageException(
            "%s is an Iceberg table, whose periods are tags and not partitions. Name one as in"
                + " --export-dir %s@2024-03-01.",
            hcatalog.name(), iceberg.get());
      }
      return new ExportSource.Directory(storage.resolve(iceberg.get()), TextLayout.DEFAULT);
    }
    return new ExportSource.Hive(
        HiveFiles.of(catalog, hcatalog.name(), storage),
        hcatalog.partition(partitionKey, partitionValue),
        reporter);
  }

  private TextLayout layout(Reporter reporter) {
    TextLayout typed = text.over(TextLayout.DEFAULT);
    TextLayout asked = inputText.over(typed);
    TextLayout layout =
        inputText.over(typed.withNulls(marker(typed.nullString()), marker(typed.nullNonString())));
    if (!asked.equals(layout)) {
      reporter.notice(
          "As in Sqoop, an export ignores --null-string and --null-non-string. Its own options are"
              + " --input-null-string and --input-null-non-string.");
    } else if (!layout.equals(inputText.over(typed.withNulls("null", "null")))) {
      reporter.notice(
          "Sqoop's export ignores --null-string and --null-non-string, and so stores their marker"
              + " as text or fails. Ladle takes it for NULL.");
    }
    return layout;
  }

  /** Only a marker that nobody means as a value holds without its --input option. */
  private static String marker(String typed) {
    return typed.equals("\\N") || typed.equalsIgnoreCase("null")
        ? typed
        : TextLayout.DEFAULT.nullString();
  }
}

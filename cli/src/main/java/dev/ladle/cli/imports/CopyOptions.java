package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.SqoopLog;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.ValueOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.imports.ImportResult;
import dev.ladle.pipeline.imports.ValueEncoding;
import dev.ladle.tables.Partition;
import dev.ladle.tables.hive.HiveText;
import dev.ladle.tables.manifest.Manifest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code import} and {@code import-all-tables} share. */
final class CopyOptions {
  @Option(
      names = "--warehouse-dir",
      paramLabel = "DIR",
      description = "Write to DIR/TABLE, or with --dt to DIR/TABLE/dt=DAY.")
  private @Nullable String warehouse;

  @Option(
      names = "--dry-run",
      description =
          "Check the line, say what would happen and what differs from Sqoop, and write nothing.")
  private boolean dryRun;

  @Mixin private ReadingOptions reading = new ReadingOptions();
  @Mixin private ValueOptions values = new ValueOptions();
  @Mixin private HiveTableOptions hive = new HiveTableOptions();
  @Mixin private AvroOptions avro = new AvroOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private StorageOptions storage = new StorageOptions();
  @Mixin JsonOption json;

  boolean isDryRun() {
    return dryRun;
  }

  /** Does what follows every import that wrote rows. */
  void finish(ImportResult imported, SqoopLog log) {
    List<Manifest> written = imported.written().stream().map(Partition::manifest).toList();
    written.stream()
        .findFirst()
        .ifPresent(manifest -> avro.writeSchema(manifest, log.context().reporter()));
    log.imported(
        written.stream().mapToLong(manifest -> manifest.counts().read()).sum(),
        written.stream().mapToLong(Manifest::bytes).sum());
  }

  ReadingOptions reading() {
    return reading;
  }

  HiveTableOptions hive() {
    return hive;
  }

  EngineOptions engine() {
    return engine;
  }

  StorageOptions storage() {
    return storage;
  }

  boolean namesWarehouse() {
    return warehouse != null;
  }

  AvroOptions avro() {
    return avro;
  }

  /** Returns the flag that names a format other than text, if one is given. */
  @Nullable String typedFormat() {
    return values.format().typedFormat();
  }

  ValueEncoding encoding(Reporter reporter) {
    ValueEncoding encoding =
        values.encoding(
            hive.isEnabled() ? HiveText.DEFAULT : TextLayout.DEFAULT, hadoopCodec(), reporter);
    return encoding.format().isSameKind(Formats.AVRO) && !hive.isEnabled()
        ? encoding.withAvro(avro.choices(storage))
        : encoding;
  }

  /** MapReduce compressed Sqoop's text and Avro if these settings said so. */
  private @Nullable String hadoopCodec() {
    if (typedFormat() != null && !Formats.AVRO.option().equals(typedFormat())) {
      return null;
    }
    String setting = "mapreduce.output.fileoutputformat.compress";
    return Boolean.parseBoolean(storage.use(setting, "mapred.output.compress"))
        ? requireNonNullElse(
            storage.use(setting + ".codec", "mapred.output.compression.codec"), "default")
        : null;
  }

  /**
   * Returns a table's directory in the warehouse, or else in the user's home on HDFS or here on
   * local disk.
   */
  Location directoryOf(String table, Storage files) {
    if (table.contains("/") || table.matches("\\.{0,2}")) {
      throw new UsageException(
          "The table's name "
              + Words.quoted(table)
              + " cannot name a directory. Import it with --target-dir.");
    }
    return files.resolve(requireNonNullElse(warehouse, ".")).child(table);
  }
}

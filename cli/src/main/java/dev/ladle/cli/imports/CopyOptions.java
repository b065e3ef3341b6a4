package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.catalog.HiveText;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.ValueOptions;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.imports.ValueEncoding;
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

  @Mixin private ReadingOptions reading = new ReadingOptions();
  @Mixin private ValueOptions values = new ValueOptions();
  @Mixin private HiveTableOptions hive = new HiveTableOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private StorageOptions storage = new StorageOptions();
  @Mixin JsonOption json;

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

  ValueEncoding encoding(Reporter reporter) {
    hive.check(reporter);
    return values.encoding(hive.isEnabled() ? HiveText.DEFAULT : TextLayout.DEFAULT, reporter);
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

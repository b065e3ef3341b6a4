package dev.ladle.cli.imports;

import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.SqoopRecord;
import dev.ladle.pipeline.imports.AvroChoices;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Sqoop's options for generated code, which also name an Avro schema and its file. */
final class AvroOptions {
  @Option(names = "--class-name", hidden = true)
  private @Nullable String className;

  @Option(names = "--package-name", hidden = true)
  private @Nullable String packageName;

  @Option(names = "--outdir", hidden = true)
  private Path directory = Path.of("");

  AvroChoices choices(StorageOptions settings) {
    if (Stream.of(className, packageName)
        .anyMatch(
            name ->
                name != null
                    && !name.matches("[\\p{L}_][\\p{L}\\d_]*(\\.[\\p{L}_][\\p{L}\\d_]*)*"))) {
      throw new UsageException(
          "--class-name and --package-name name the Avro record. Use letters, digits and"
              + " underscores, with dots between the parts.");
    }
    return new AvroChoices(
        className,
        packageName,
        Boolean.parseBoolean(settings.use("sqoop.avro.logical_types.decimal.enable")));
  }

  /** The rows are published by now, so a failure here only warns. */
  void writeSchema(Manifest written, Reporter reporter) {
    SqoopRecord record = written.format().sqoopRecord();
    if (record == null) {
      return;
    }
    Path file = directory.resolve(record.name() + ".avsc");
    try {
      Files.createDirectories(directory.toAbsolutePath());
      Files.writeString(file, written.format().schemaFile(written.schema()).orElseThrow());
    } catch (IOException e) {
      reporter.warning(
          Warning.SCHEMA_FILE,
          "Could not write the schema to %s: %s. Name a writable directory with --outdir.",
          file,
          Storage.reason(e));
    }
  }
}

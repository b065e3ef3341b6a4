package dev.ladle.cli.options;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.imports.ValueEncoding;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What an import does to values on their way into files. */
public final class ValueOptions {
  @Mixin private FormatOptions format = new FormatOptions();

  @Option(
      names = "--hive-drop-import-delims",
      description = "Remove line breaks, \\001 and the field terminator from text values.")
  private boolean dropDelimiters;

  @Option(
      names = "--hive-delims-replacement",
      paramLabel = "TEXT",
      description = "Replace them with this instead.")
  private @Nullable String replacement;

  @Option(
      names = "--allow-broken-rows",
      description = "Write values that hold a delimiter as they are, as Sqoop does.")
  private boolean raw;

  @Option(
      names = "--map-column-java",
      paramLabel = "COL=TYPE,...",
      description = "Store columns as String, Integer, Long, Double and so on.")
  private @Nullable String javaTypes;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of days and of TIMESTAMP text (the server's).")
  private @Nullable ZoneId zone;

  public FormatOptions format() {
    return format;
  }

  public ValueEncoding encoding(
      TextLayout defaults, @Nullable String hadoopCodec, Reporter reporter) {
    if (dropDelimiters && replacement != null) {
      throw new UsageException(
          "Give only one of --hive-drop-import-delims and --hive-delims-replacement.");
    }
    FileFormat files = format.over(Formats.text(defaults), hadoopCodec);
    TextLayout text = files.textLayout();
    if (text == null && (raw || format.text().isGiven())) {
      reporter.notice(
          "%s has no delimiters or NULL markers, so the options for text are ignored.",
          files.name());
    } else if (text != null && raw) {
      reporter.warning(
          Warning.BROKEN_ROWS,
          "With --allow-broken-rows, a value that holds a delimiter shifts or splits its row, and"
              + " Ladle will not read these files back.");
      files = Formats.text(text.withRaw(true)).withCompression(files.compression());
    }
    if (text != null) {
      warnIfLong(text.fieldTerminator(), reporter);
    }
    Map<String, ColumnType.Kind> kinds = new LinkedHashMap<>();
    ColumnPairs.parse(javaTypes, "--map-column-java")
        .forEach((column, type) -> kinds.put(column, kindOf(type)));
    return new ValueEncoding(
        files,
        format.timestamps(),
        zone,
        kinds,
        dropDelimiters ? "" : replacement == null ? null : Delimiters.marker(replacement, ""),
        null);
  }

  private static void warnIfLong(String terminator, Reporter reporter) {
    int first = terminator.offsetByCodePoints(0, 1);
    if (first < terminator.length()) {
      reporter.warning(
          Warning.DIFFERS_FROM_SQOOP,
          "Fields end with all of %s, where Sqoop wrote only %s. If the files' readers expect that,"
              + " as Hive's ROW FORMAT DELIMITED does, give just that character.",
          Words.quoted(terminator),
          Words.quoted(terminator.substring(0, first)));
    }
  }

  private static ColumnType.Kind kindOf(String javaType) {
    return switch (javaType.replaceFirst(".*\\.", "").toLowerCase(Locale.ROOT)) {
      case "string" -> ColumnType.Kind.STRING;
      case "integer", "int" -> ColumnType.Kind.INT;
      case "long" -> ColumnType.Kind.BIGINT;
      case "float" -> ColumnType.Kind.FLOAT;
      case "double" -> ColumnType.Kind.DOUBLE;
      case "boolean" -> ColumnType.Kind.BOOLEAN;
      case "bigdecimal" -> ColumnType.Kind.DECIMAL;
      case "date" -> ColumnType.Kind.DATE;
      case "time" -> ColumnType.Kind.TIME;
      case "timestamp" -> ColumnType.Kind.TIMESTAMP;
      case "byteswritable" -> ColumnType.Kind.BINARY;
      default ->
          throw new UsageException(
              "--map-column-java has the type "
                  + Words.quoted(javaType)
                  + ". Use String, Integer, Long, Float, Double, Boolean, BigDecimal, Date, Time,"
                  + " Timestamp or BytesWritable.");
    };
  }
}

package dev.ladle.pipeline.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Identity;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.read.DelimiterCleaner;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.TextLayout;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How an import stores values.
 *
 * @param timestamps null for the destination's default
 * @param zone null for the server's
 * @param kinds the types that the user chose for some columns, by name
 * @param delimiterReplacement what stands in for delimiters inside text; null leaves them
 * @param avro set if the files are Avro with Sqoop's schema
 */
public record ValueEncoding(
    FileFormat format,
    ValueStyle.@Nullable Timestamps timestamps,
    @Nullable ZoneId zone,
    Map<String, ColumnType.Kind> kinds,
    @Nullable String delimiterReplacement,
    @Nullable AvroChoices avro) {
  private static final String OPTION = "--map-column-java";

  ValueEncoding withFormat(FileFormat other) {
    return new ValueEncoding(other, timestamps, zone, kinds, delimiterReplacement, avro);
  }

  public ValueEncoding withAvro(AvroChoices choices) {
    return new ValueEncoding(format, timestamps, zone, kinds, delimiterReplacement, choices);
  }

  ValueEncoding withDefault(ValueStyle.Timestamps otherwise) {
    return new ValueEncoding(
        format, requireNonNullElse(timestamps, otherwise), zone, kinds, delimiterReplacement, avro);
  }

  /**
   * Returns the columns of a relation, mapped for these files. {@code likeSqoop} asks for Sqoop's
   * spelling in typed files too.
   */
  ImportLayout apply(
      SourceDatabase database, Relation relation, List<String> names, boolean likeSqoop) {
    List<SourceColumn> columns =
        new ArrayList<>(
            names.isEmpty() ? relation.columns() : relation.require(names, "--columns"));
    Map<String, ColumnType> types = new HashMap<>();
    Map<String, ColumnType.Kind> chosen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (avro != null) {
      columns.forEach(
          column ->
              avro.kindOf(column.type(), timestamps != null)
                  .ifPresent(kind -> chosen.put(column.name(), kind)));
    }
    chosen.putAll(kinds);
    chosen.forEach(
        (name, kind) -> {
          SourceColumn column = relation.require(List.of(name), OPTION).get(0);
          if (!columns.contains(column)) {
            throw new UsageException(
                "%s names %s, which --columns leaves out. Name it in both or in neither.",
                OPTION, name);
          }
          if (kind == ColumnType.Kind.DATE && column.type().isDate()) {
            columns.set(columns.indexOf(column), database.metadata().dateOf(column));
          } else {
            typeFor(column, kind).ifPresent(type -> types.put(column.name(), type));
          }
        });
    Zone shown = database.metadata().zone().unless(zone);
    boolean sqoops = likeSqoop || avro != null || !format.storesTypes();
    RowMapping mapping =
        new RowMapping(
            columns,
            new ValueStyle(
                format,
                requireNonNullElse(timestamps, ValueStyle.Timestamps.INT64),
                shown,
                sqoops,
                sqoops && database.login().tinyIntIsBoolean(),
                types));
    FileFormat files =
        avro == null ? format : format.withSqoopRecord(avro.record(relation, columns));
    return new ImportLayout(
        mapping,
        Int96Zones.appliesTo(mapping.schema()) ? files.withInt96Zone(int96Zone(shown)) : files,
        cleaner(mapping),
        List.of());
  }

  /**
   * Returns empty where the column is of that kind already, with a precision or encoding to keep.
   */
  private static Optional<ColumnType> typeFor(SourceColumn column, ColumnType.Kind kind) {
    SourceType.Family family = column.type().family();
    if (kind != ColumnType.Kind.DECIMAL) {
      boolean already =
          kind == ColumnType.Kind.TIMESTAMP
              && column.type().isDate()
              && family != SourceType.Family.DATE;
      return already ? Optional.empty() : Optional.of(ColumnType.of(kind));
    }
    return switch (family) {
      case DECIMAL -> Optional.empty();
      case INTEGER, YEAR, BIT -> Optional.of(ColumnType.decimal(20, 0));
      default ->
          throw new LadleException(
              "%s cannot tell how many digits the %s column %s needs. CAST it to a DECIMAL in"
                  + " --query.",
              OPTION, column.type(), column.name());
    };
  }

  /** Returns what removes delimiters from the columns that can hold any. */
  BatchTransform cleaner(RowMapping mapping) {
    if (delimiterReplacement == null) {
      return new Identity();
    }
    List<String> columns =
        mapping.columns().stream()
            .filter(
                column ->
                    column.type().holdsCharacters()
                        || column.type().family() == SourceType.Family.BINARY)
            .filter(column -> column.storedType(mapping.style()).kind() == ColumnType.Kind.STRING)
            .map(SourceColumn::name)
            .toList();
    // A field terminator is replaced only where it would otherwise break the row.
    TextLayout text = format.textLayout();
    boolean breaks = text != null && text.escape().isEmpty() && text.enclosure().isEmpty();
    return new DelimiterCleaner(
        columns, breaks ? requireNonNull(text).fieldTerminator() : "\001", delimiterReplacement);
  }

  private static @Nullable String int96Zone(Zone zone) {
    zone.require("INT96 timestamps are stored in that zone");
    return zone.name();
  }
}

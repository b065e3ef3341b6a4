package dev.ladle.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.mapping.RowMapping;
import dev.ladle.mapping.ValueStyle;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.FileFormat;
import dev.ladle.rows.ColumnType;
import dev.ladle.run.LadleException;
import dev.ladle.run.UsageException;
import dev.ladle.text.TextLayout;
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
 */
public record Encoding(
    FileFormat format,
    ValueStyle.@Nullable Timestamps timestamps,
    @Nullable ZoneId zone,
    Map<String, ColumnType.Kind> kinds,
    @Nullable String delimiterReplacement) {
  private static final String OPTION = "--map-column-java";

  Encoding withFormat(FileFormat other) {
    return new Encoding(other, timestamps, zone, kinds, delimiterReplacement);
  }

  /** With types for more columns. Those that the user chose hold. */
  Encoding withDefaultKinds(Map<String, ColumnType.Kind> defaults) {
    Map<String, ColumnType.Kind> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(defaults);
    all.putAll(kinds);
    return new Encoding(format, timestamps, zone, all, delimiterReplacement);
  }

  Encoding withDefault(ValueStyle.Timestamps otherwise) {
    return new Encoding(
        format, requireNonNullElse(timestamps, otherwise), zone, kinds, delimiterReplacement);
  }

  /** The columns of a relation, mapped for these files. */
  Rows apply(Database database, Relation relation, List<String> names) {
    List<SourceColumn> columns =
        new ArrayList<>(
            names.isEmpty() ? relation.columns() : relation.require(names, "--columns"));
    Map<String, ColumnType> types = new HashMap<>();
    kinds.forEach(
        (name, kind) -> {
          SourceColumn column = relation.require(List.of(name), OPTION).get(0);
          if (!columns.contains(column)) {
            throw new UsageException(
                OPTION
                    + " names "
                    + name
                    + ", which --columns leaves out. Name it in both or in neither.");
          }
          if (kind == ColumnType.Kind.DATE && column.type().isDate()) {
            columns.set(
                columns.indexOf(column),
                SourceColumn.computed(column.name(), "DATE(" + column.sql() + ")", "date"));
          } else {
            typeFor(column, kind).ifPresent(type -> types.put(column.name(), type));
          }
        });
    Zone shown = Zone.ofServer(database).unless(zone);
    RowMapping mapping =
        new RowMapping(
            columns,
            new ValueStyle(
                !format.isParquet(),
                requireNonNullElse(timestamps, ValueStyle.Timestamps.INT64),
                shown,
                database.login().tinyIntIsBoolean(),
                types,
                cleaning()));
    boolean int96 =
        mapping.schema().columns().stream()
            .anyMatch(column -> column.type().kind() == ColumnType.Kind.TIMESTAMP_INT96);
    return new Rows(mapping, int96 ? format.withInt96Zone(int96Zone(shown)) : format);
  }

  /** Empty where the column is of that kind already, with a precision or encoding to keep. */
  private static Optional<ColumnType> typeFor(SourceColumn column, ColumnType.Kind kind) {
    MySqlType.Family family = column.type().family();
    if (kind != ColumnType.Kind.DECIMAL) {
      boolean already =
          kind == ColumnType.Kind.TIMESTAMP
              && column.type().isDate()
              && family != MySqlType.Family.DATE;
      return already ? Optional.empty() : Optional.of(ColumnType.of(kind));
    }
    return switch (family) {
      case DECIMAL -> Optional.empty();
      case INTEGER, YEAR, BIT -> Optional.of(ColumnType.decimal(20, 0));
      default ->
          throw new LadleException(
              OPTION
                  + " cannot tell how many digits the "
                  + column.type()
                  + " column "
                  + column.name()
                  + " needs. CAST it to a DECIMAL in --query.");
    };
  }

  private ValueStyle.@Nullable Cleaning cleaning() {
    if (delimiterReplacement == null) {
      return null;
    }
    // A field terminator is replaced only where it would otherwise break the row.
    TextLayout text = format.text();
    boolean breaks = text != null && text.escape().isEmpty() && text.enclosure().isEmpty();
    return new ValueStyle.Cleaning(
        breaks ? requireNonNull(text).fieldTerminator() : "\001", delimiterReplacement);
  }

  private static @Nullable String int96Zone(Zone zone) {
    zone.require("INT96 timestamps are stored in that zone");
    return zone.name();
  }
}

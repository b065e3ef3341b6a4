package dev.ladle.pipeline.exports;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.csv.ColumnRenames;
import dev.ladle.merger.csv.CsvDialect;
import dev.ladle.merger.csv.CsvFile;
import dev.ladle.pipeline.hive.HiveFiles;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.PartitionValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that an export reads. */
public sealed interface ExportSource {
  /**
   * Rows, with the values of the partition that they lie in.
   *
   * @param constants null stands for NULL
   * @param csv the file that the rows were taken from, if they have its line numbers
   */
  record Piece(Dataset data, Map<String, @Nullable String> constants, @Nullable Location csv) {
    Piece(Dataset data, Map<String, @Nullable String> constants) {
      this(data, constants, null);
    }
  }

  /**
   * What was found.
   *
   * @param schema the columns that every piece is shown with
   * @param foreign set if the fields are text that only the target's types give a meaning
   */
  record Opened(
      String name,
      List<Piece> pieces,
      Schema schema,
      ColumnPairing pairing,
      @Nullable ForeignFields foreign) {}

  /** {@code named} is what {@code --columns} lists. */
  Opened open(ExportTarget target, List<SourceColumn> named, @Nullable String zone)
      throws IOException;

  /** A directory or a file. {@code layout} is that of text which has no manifest. */
  record Directory(Location location, TextLayout layout) implements ExportSource {
    @Override
    public Opened open(ExportTarget target, List<SourceColumn> named, @Nullable String zone)
        throws IOException {
      List<SourceColumn> fields = named.isEmpty() ? target.relation().columns() : named;
      Dataset data =
          ExportFiles.open(location, new ForeignText(ForeignFields.schema(fields), layout))
              .assumingZone(zone);
      return new Opened(
          data.directory().toString(),
          List.of(new Piece(data, Map.of())),
          data.schema(),
          ColumnPairing.of(data, target, named),
          data.foreign() && !data.format().storesTypes()
              ? new ForeignFields(fields, layout)
              : null);
    }
  }

  /**
   * A CSV file with a header. All of it is checked and kept in {@code scratch} before a row is
   * written.
   */
  record Csv(Location file, CsvDialect dialect, Location scratch, Reporter reporter)
      implements ExportSource {
    @Override
    public Opened open(ExportTarget target, List<SourceColumn> named, @Nullable String zone)
        throws IOException {
      Schema table =
          new Schema(
              target.relation().columns().stream()
                  .map(column -> new Column(column.name(), typeOf(column.type())))
                  .toList());
      Dataset data =
          new CsvFile(file, dialect, new ColumnRenames(Map.of()), reporter)
              .convert(
                  new CsvFile.Target(
                      new FileLayout(Formats.DEFAULT, table),
                      List.of(),
                      "--export-dir",
                      Relation.names(
                          target.relation().columns().stream()
                              .filter(SourceColumn::nullable)
                              .toList()),
                      true),
                  scratch);
      List<SourceColumn> columns =
          !named.isEmpty()
              ? named
              : target.relation().columns().stream()
                  .filter(column -> data.schema().indexOf(column.name()) >= 0)
                  .toList();
      return new Opened(
          file.toString(),
          List.of(new Piece(data, Map.of(), file)),
          data.schema(),
          ColumnPairing.byName(data.schema(), file.toString(), target, columns),
          null);
    }

    private static ColumnType typeOf(SourceType type) {
      return switch (type.family()) {
        case INTEGER, YEAR -> ColumnType.decimal(20, 0);
        case DECIMAL ->
            type.size() == 0 || type.size() > ColumnType.MAX_DIGITS
                ? ColumnType.of(ColumnType.Kind.STRING)
                : ColumnType.decimal(type.size(), type.scale());
        case FLOAT -> ColumnType.of(ColumnType.Kind.FLOAT);
        case DOUBLE -> ColumnType.of(ColumnType.Kind.DOUBLE);
        case DATE -> ColumnType.of(ColumnType.Kind.DATE);
        case DATETIME, TIMESTAMP -> ColumnType.of(ColumnType.Kind.TIMESTAMP);
        case TIME -> ColumnType.of(ColumnType.Kind.TIME);
        case BINARY, SPATIAL -> ColumnType.of(ColumnType.Kind.BINARY);
        case BIT, TEXT, ENUM, JSON -> ColumnType.of(ColumnType.Kind.STRING);
      };
    }
  }

  /** The partitions of a Hive table that have the values in {@code filter}. */
  record Hive(HiveFiles files, Map<String, String> filter, Reporter reporter)
      implements ExportSource {
    @Override
    public Opened open(ExportTarget target, List<SourceColumn> named, @Nullable String zone)
        throws IOException {
      HiveTable table = files.table();
      List<String> keys = table.partitionNames();
      table.checkHasPartitionColumns(filter.keySet());
      List<List<String>> chosen =
          files.partitions().stream()
              .filter(
                  values ->
                      filter.entrySet().stream()
                          .allMatch(
                              wanted ->
                                  values
                                      .get(keys.indexOf(wanted.getKey().toLowerCase(Locale.ROOT)))
                                      .equals(wanted.getValue())))
              .toList();
      if (chosen.isEmpty()) {
        reporter.warning(
            Warning.NO_ROWS,
            "The Hive table %s has no partition%s, so there is nothing to export.",
            table.name(),
            filter.isEmpty() ? "s" : " with " + filter);
      }
      List<Piece> pieces = new ArrayList<>();
      for (List<String> values : chosen) {
        Map<String, @Nullable String> constants = new HashMap<>();
        IntStream.range(0, keys.size())
            .forEach(
                i ->
                    constants.put(
                        keys.get(i),
                        values.get(i).equals(PartitionValues.OF_NULL) ? null : values.get(i)));
        files
            .open(values, ForeignText::withNestedAsText)
            .ifPresent(data -> pieces.add(new Piece(data.assumingZone(zone), constants)));
      }
      Schema schema =
          new Schema(
              Stream.concat(
                      table.whole().schema().columns().stream()
                          .map(declared -> stored(declared, pieces)),
                      keys.stream()
                          .map(key -> new Column(key, ColumnType.of(ColumnType.Kind.STRING))))
                  .toList());
      return new Opened(
          "the Hive table " + table.name(),
          pieces,
          schema,
          ColumnPairing.byName(schema, "The Hive table " + table.name(), target, named),
          null);
    }

    /**
     * Returns the type that holds the column's values in every piece. Times of several kinds become
     * wall clocks.
     */
    private static Column stored(Column declared, List<Piece> pieces) {
      List<ColumnType> types =
          pieces.stream()
              .map(piece -> piece.data.schema())
              .filter(schema -> schema.indexOf(declared.name()) >= 0)
              .map(schema -> schema.type(schema.indexOf(declared.name())))
              .distinct()
              .toList();
      return new Column(
          declared.name(),
          types.stream()
              .filter(wide -> types.stream().allMatch(type -> Projection.widens(type, wide)))
              .findFirst()
              .orElse(declared.type()));
    }
  }
}

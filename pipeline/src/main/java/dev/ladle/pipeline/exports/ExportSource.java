package dev.ladle.pipeline.exports;

import dev.ladle.catalog.HiveTable;
import dev.ladle.catalog.PartitionValues;
import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.pipeline.hive.HiveFiles;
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
   */
  record Piece(Dataset data, Map<String, @Nullable String> constants) {}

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
            .open(values)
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

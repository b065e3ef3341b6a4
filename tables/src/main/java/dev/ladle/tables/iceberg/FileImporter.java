package dev.ladle.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.formats.parquet.ParquetFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Copies staged files into the table, with the field ids and the statistics that Iceberg's readers
 * need.
 */
final class FileImporter {
  /** Starts the name of a file of Ladle's that stands in for another engine's, row for row. */
  private static final String UNSORTED = OrphanFiles.OWN + "unsorted-";

  private final Location directory;
  private final String prefix;
  private final TableMetadata table;
  private final org.apache.iceberg.Schema schema;
  private final SortOrder order;
  private final PartitionData partition;
  private final List<String> values;
  private final List<Location> written = new ArrayList<>();

  /** {@code table} has the schema and the sort order that the files get. */
  FileImporter(Location directory, SyncPeriod period, TableMetadata table, List<String> values) {
    this(directory, period, table, values, table.schema(), table.sortOrder());
  }

  FileImporter(
      Location directory,
      SyncPeriod period,
      TableMetadata table,
      List<String> values,
      org.apache.iceberg.Schema schema,
      SortOrder order) {
    this.directory = directory;
    this.schema = schema;
    this.order = order;
    this.prefix = OrphanFiles.OWN + period + "-" + UUID.randomUUID() + "-";
    this.table = table;
    this.values = values;
    this.partition = new PartitionData(spec().partitionType());
    IntStream.range(0, values.size()).forEach(i -> partition.set(i, values.get(i)));
  }

  /** Another engine may have added a partitioning since, which these files do not follow. */
  private PartitionSpec spec() {
    return table.spec(0);
  }

  static boolean isOwnSorted(org.apache.iceberg.DataFile file) {
    String name = OrphanFiles.nameOf(file.location());
    return OrphanFiles.isOwn(name) && !name.startsWith(UNSORTED);
  }

  List<Location> written() {
    return written;
  }

  private PartWriter create(
      Compression codec, Schema columns, List<Integer> ids, List<String> key, boolean sorted)
      throws IOException {
    directory.makeDirectories();
    FileFormat format = new ParquetFormat(codec, null, ids);
    String name =
        format.fileName(
            sorted ? prefix : UNSORTED + prefix.substring(OrphanFiles.OWN.length()),
            written.size());
    written.add(directory.child(name));
    return new PartWriter(new PartSpec(directory, format, columns, key), name);
  }

  org.apache.iceberg.DataFile data(Dataset staged, DataFile file, Schema columns, boolean sorted)
      throws IOException {
    List<Integer> ids =
        columns.names().stream().map(name -> schema.asStruct().field(name).fieldId()).toList();
    DataFile copy;
    try (PartWriter out =
        create(
            staged.format().compression(),
            columns,
            ids,
            sorted ? staged.sortedBy() : List.of(),
            sorted)) {
      if (columns.equals(staged.schema()) && file.shared() == null) {
        try (RowGroupFile in = staged.openGroups(file)) {
          copyGroups(in, out);
        }
      } else {
        staged
            .only(List.of(file))
            .forEach(
                rows -> out.writeGroup(Batch.of(columns, i -> stored(rows, i, columns.type(i)))));
      }
      copy = out.finish().file();
    }
    ParquetMetadata footer = ParquetFormat.footer(directory.child(copy.name()), columns);
    return DataFiles.builder(spec())
        .withPath(LocationFiles.address(directory.child(copy.name())))
        .withFormat("parquet")
        .withPartition(partition)
        .withFileSizeInBytes(copy.bytes())
        .withMetrics(ParquetUtil.footerMetrics(footer, Stream.empty(), statistics()))
        .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
        .withSortOrder(sorted ? order : SortOrder.unsorted())
        .build();
  }

  private static void copyGroups(RowGroupFile in, PartWriter out) throws IOException {
    for (RowGroup group : in.groups()) {
      out.copy(group, Map.of());
    }
  }

  private Vector stored(Batch rows, int column, ColumnType type) {
    if (column < rows.schema().size() && rows.column(column).type().equals(type)) {
      return rows.column(column);
    }
    Vector result = new Vector(type);
    if (column < rows.schema().size()) {
      result.addRange(rows.column(column), 0, rows.size());
    } else {
      byte[] value = values.get(column - rows.schema().size()).getBytes(UTF_8);
      IntStream.range(0, rows.size()).forEach(row -> result.addBytes(value));
    }
    return result;
  }

  /**
   * Iceberg trusts a float's bounds only beside a count of its NaNs, which Parquet's footer lacks.
   */
  private MetricsConfig statistics() {
    Map<String, String> settings = new HashMap<>(table.properties());
    schema.columns().stream()
        .filter(field -> Set.of("float", "double").contains(field.type().toString()))
        .forEach(
            field ->
                settings.put(
                    TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + field.name(), "counts"));
    return MetricsConfig.from(settings, schema, order);
  }

  DeleteFile deletes(SharedFile of) throws IOException {
    DataFile copy;
    FileFormat format = SharedFile.POSITIONS_FORMAT;
    try (PartWriter out =
            create(
                format.compression(),
                SharedFile.POSITIONS,
                SharedFile.POSITION_IDS,
                List.of(),
                true);
        RowGroupFile in =
            format
                .rowGroups()
                .orElseThrow()
                .open(requireNonNull(of.deletes()), SharedFile.POSITIONS)) {
      copyGroups(in, out);
      copy = out.finish().file();
    }
    // Older readers find the data file by equal bounds, and not by its reference.
    Map<Integer, ByteBuffer> bounds =
        Map.of(SharedFile.POSITION_IDS.get(0), ByteBuffer.wrap(of.address().getBytes(UTF_8)));
    return FileMetadata.deleteFileBuilder(spec())
        .ofPositionDeletes()
        .withPath(LocationFiles.address(directory.child(copy.name())))
        .withFormat("parquet")
        .withFileSizeInBytes(copy.bytes())
        .withMetrics(
            new org.apache.iceberg.Metrics(copy.rows(), null, null, null, null, bounds, bounds))
        .withReferencedDataFile(of.address())
        .build();
  }
}

package dev.ladle.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.dataset.CopyTask;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.formats.parquet.ParquetFormat;
import dev.ladle.formats.registry.Formats;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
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

  /** Copies each of the files, and returns them in order. */
  List<org.apache.iceberg.DataFile> data(
      Dataset staged, Schema columns, Predicate<DataFile> isSorted, RunContext context)
      throws IOException {
    if (staged.files().isEmpty()) {
      return List.of();
    }
    directory.makeDirectories();
    FileFormat format =
        new ParquetFormat(
            staged.format().compression(),
            null,
            columns.names().stream().map(name -> schema.asStruct().field(name).fieldId()).toList());
    List<CopyTask> tasks = new ArrayList<>();
    for (DataFile file : staged.files()) {
      boolean sorted = isSorted.test(file);
      tasks.add(
          new CopyTask(
              staged.only(List.of(file)),
              new PartSpec(directory, format, columns, sorted ? staged.sortedBy() : List.of()),
              sorted ? prefix : UNSORTED + prefix.substring(OrphanFiles.OWN.length()),
              written.size() + tasks.size(),
              values));
    }
    List<DataFile> copies = context.run("Storing", staged.rows(), tasks, context.threads());
    copies.forEach(copy -> written.add(directory.child(copy.name())));
    return Tasks.run(copies, context.threads(), copy -> describe(copy, columns));
  }

  private org.apache.iceberg.DataFile describe(DataFile copy, Schema columns) throws IOException {
    ParquetMetadata footer = ParquetFormat.footer(directory.child(copy.name()), columns);
    return DataFiles.builder(spec())
        .withPath(LocationFiles.address(directory.child(copy.name())))
        .withFormat("parquet")
        .withPartition(partition)
        .withFileSizeInBytes(copy.bytes())
        .withMetrics(ParquetUtil.footerMetrics(footer, Stream.empty(), statistics()))
        .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
        .withSortOrder(copy.name().startsWith(UNSORTED) ? SortOrder.unsorted() : order)
        .build();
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
    String name = format.fileName(prefix, written.size());
    directory.makeDirectories();
    written.add(directory.child(name));
    try (PartWriter out =
            new PartWriter(
                new PartSpec(
                    directory,
                    Formats.withFieldIds(format, SharedFile.POSITION_IDS),
                    SharedFile.POSITIONS,
                    List.of()),
                name);
        RowGroupFile in =
            format
                .rowGroups()
                .orElseThrow()
                .open(requireNonNull(of.deletes()), SharedFile.POSITIONS)) {
      for (RowGroup group : in.groups()) {
        out.copy(group, Map.of());
      }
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

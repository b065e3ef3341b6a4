package dev.ladle.tables.hive;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.Partition;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A Hive table of a kind that Ladle can write.
 *
 * @param format its kind of file, without the settings that Hive does not declare
 * @param location null only until the metastore has chosen one
 * @param properties those to create it with; of an existing table, only its compression
 */
public record HiveTable(
    TableName name,
    String comment,
    List<HiveColumn> columns,
    FileFormat format,
    @Nullable String location,
    List<HiveColumn> partitionColumns,
    TableDefinition.Ownership ownership,
    Map<String, String> properties) {
  public HiveTable {
    columns = List.copyOf(columns);
  }

  /** Returns the address of a location. A bare path would mean the metastore's own file system. */
  public static String address(Location location) {
    String path = location.toString();
    return path.startsWith("/") ? "file:" + path : path;
  }

  /** True if the two are one directory, or one lies inside the other. A port may be left out. */
  public static boolean overlap(String address, Location directory) {
    String one = comparable(address);
    String other = comparable(address(directory));
    return one.startsWith(other) || other.startsWith(one);
  }

  private static String comparable(String address) {
    return (address + "/").replaceFirst("^(\\w+://[^/:]*):\\d+", "$1").replaceAll("/+", "/");
  }

  HiveTable withColumns(List<HiveColumn> others) {
    return new HiveTable(
        name, comment, others, format, location, partitionColumns, ownership, properties);
  }

  HiveTable withComment(String other) {
    return new HiveTable(
        name, other, columns, format, location, partitionColumns, ownership, properties);
  }

  /** Returns the unpartitioned table that shows one partition of this one. */
  public HiveTable latestAt(TableName latest, Location partition) {
    return new HiveTable(
        latest,
        comment,
        columns,
        format,
        address(partition),
        List.of(),
        TableDefinition.Ownership.EXTERNAL,
        properties);
  }

  public List<String> partitionNames() {
    return partitionColumns.stream().map(HiveColumn::name).toList();
  }

  public void checkHasPartitionColumns(Collection<String> named) {
    for (String column : named) {
      if (!partitionNames().contains(column.toLowerCase(Locale.ROOT))) {
        throw new LadleException(
            "%s is no partition column of the Hive table %s, which has %s. Correct"
                + " --hcatalog-partition-keys.",
            column,
            name,
            partitionColumns.isEmpty() ? "none" : String.join(", ", partitionNames()));
      }
    }
  }

  /** Returns the files of a table without partitions. */
  public HivePartition whole() {
    return new HivePartition(requireNonNull(location), format, columns);
  }

  /** Returns this table's format, with the settings of {@code asked} that Hive leaves open. */
  public FileFormat formatFor(FileFormat asked) {
    FileFormat zoned = format.withInt96Zone(asked.int96Zone());
    String codec = properties.get(format.hiveStorage().compressionProperty());
    if (codec != null) {
      return zoned.withCompression(
          Compression.named(codec)
              .orElseThrow(
                  () ->
                      name.refusal(
                          "it asks for the codec "
                              + Words.quoted(codec)
                              + ", which Ladle does not write",
                          "Set " + format.hiveStorage().compressionProperty() + " to snappy")));
    }
    // The input format for LZO passes over every other file.

    if (!format.hiveStorage().equals(Formats.plain(format).hiveStorage())) {
      return zoned;
    }
    FileFormat chosen = zoned.withCompressionOf(asked);
    if (!chosen.hiveStorage().equals(format.hiveStorage())) {
      throw name.refusal(
          "it would read the index files of LZO as rows",
          "Choose another codec, or declare the input format " + chosen.hiveStorage().input());
    }
    return chosen;
  }

  /** Fails unless this table has no partitions, and shows the values that the files hold. */
  public void checkHoldsWhole(Partition data) {
    if (!partitionColumns.isEmpty()) {
      throw name.refusal(
          "it is partitioned by " + String.join(", ", partitionNames()), Problem.HIVE_PARTITIONED);
    }
    checkReads(data);
  }

  /** Fails unless Hive would show these partition values as they are. */
  public void checkPartitionValues(List<String> values) {
    if (partitionColumns.isEmpty()) {
      throw name.refusal("it has no partitions", Problem.HIVE_UNPARTITIONED);
    }
    for (int i = 0; i < values.size(); i++) {
      HiveColumn column = partitionColumns.get(i);
      if (!PartitionValues.fits(values.get(i), column.type())) {
        throw name.refusal(
            Words.quoted(values.get(i))
                + " is not a value of its partition column "
                + column.name()
                + " "
                + column.type(),
            Problem.HIVE_PARTITION_VALUE);
      }
    }
  }

  /** Returns the most characters that each VARCHAR or CHAR column shows. */
  public Map<String, Long> maxLengths() {
    Map<String, Long> lengths = new TreeMap<>();
    columns.stream()
        .filter(column -> HiveTypes.maxLength(column.type()) < Long.MAX_VALUE)
        .forEach(column -> lengths.put(column.name(), HiveTypes.maxLength(column.type())));
    return lengths;
  }

  /** Checks an earlier partition, which can have other types if it dates from before a rebuild. */
  public boolean readsOrWarns(Partition data, Reporter reporter) {
    try {
      checkReads(data);
      return true;
    } catch (LadleException e) {
      reporter.warning(
          Warning.UNREGISTERED_PARTITION,
          "Leaving an earlier partition unregistered. " + e.getMessage());
      return false;
    }
  }

  /** Fails unless this table shows the values that a partition's files hold. */
  public void checkReads(Partition data) {
    checkReads(data.location(), data.manifest().format(), data.manifest().schema());
  }

  void checkReads(Location location, FileFormat files, Schema stored) {
    String remedy = "Write the data again for this table, or register it in another";
    if (!format.hiveStorage().equals(files.hiveStorage())
        || !Objects.equals(format.textLayout(), files.textLayout())) {
      throw name.refusal(
          "it is stored as "
              + HiveText.describe(format)
              + ", but "
              + location
              + " as "
              + HiveText.describe(files),
          remedy);
    }
    List<String> names = columns.stream().map(HiveColumn::name).toList();
    for (int i = 0; i < stored.size(); i++) {

      int index = names.indexOf(stored.name(i).toLowerCase(Locale.ROOT));
      if (index < 0 || (!format.matchesColumnsByName() && index != i)) {
        throw name.refusal(
            "its columns are ("
                + String.join(", ", names)
                + "), but those of "
                + location
                + " are ("
                + String.join(", ", stored.names())
                + ")",
            remedy);
      }
      String type = columns.get(index).type();
      if (!HiveTypes.reads(type, stored.type(i), format)) {
        throw name.refusal(
            "its column "
                + names.get(index)
                + " is "
                + type
                + ", but "
                + location
                + " holds "
                + stored.type(i),
            remedy);
      }
    }
  }
}

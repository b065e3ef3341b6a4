package dev.ladle.catalog;

import dev.ladle.common.format.FileFormat;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Remedy;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Hive table of a kind that Ladle can write.
 *
 * @param format its kind of file, without the settings that Hive does not declare
 * @param location null only until the metastore has chosen one
 */
public record HiveTable(
    TableName name,
    String comment,
    List<HiveColumn> columns,
    FileFormat format,
    @Nullable String location,
    @Nullable HiveColumn partitionColumn,
    TableDefinition.Ownership ownership) {
  public HiveTable {
    columns = List.copyOf(columns);
  }

  /** Returns the address of a location. A bare path would mean the metastore's own file system. */
  public static String address(Location location) {
    String path = location.toString();
    return path.startsWith("/") ? "file:" + path : path;
  }

  HiveTable withColumns(List<HiveColumn> others) {
    return new HiveTable(name, comment, others, format, location, partitionColumn, ownership);
  }

  HiveTable withComment(String other) {
    return new HiveTable(name, other, columns, format, location, partitionColumn, ownership);
  }

  /** Returns the unpartitioned table that shows one partition of this one. */
  public HiveTable latestAt(Location partition) {
    return new HiveTable(
        name.latest(),
        comment,
        columns,
        format,
        address(partition),
        null,
        TableDefinition.Ownership.EXTERNAL);
  }

  /** Returns this table's format, with the settings of {@code asked} that Hive leaves open. */
  public FileFormat formatFor(FileFormat asked) {
    return format.withInt96Zone(asked.int96Zone()).withCompressionOf(asked);
  }

  /** Fails unless this table has no partitions, and shows the values that the files hold. */
  public void checkHoldsWhole(Partition data) {
    if (partitionColumn != null) {
      throw name.refusal(
          "it is partitioned by " + partitionColumn.name(),
          Remedy.firstOffered(
              "Give --hive-partition-key and --hive-partition-value", "Name another table"));
    }
    checkReads(data);
  }

  /** Fails unless Hive would show this partition value as it is. */
  public void checkPartitionValue(String value) {
    if (partitionColumn == null) {
      throw name.refusal(
          "it has no partitions",
          Remedy.firstOffered("Leave out --hive-partition-key, or name", "Name")
              + " another table");
    }
    if (!PartitionValues.fits(value, partitionColumn.type())) {
      throw name.refusal(
          Words.quoted(value)
              + " is not a value of its partition column "
              + partitionColumn.name()
              + " "
              + partitionColumn.type(),
          Remedy.firstOffered(
                  "Change --dt-format, or declare",
                  "Change --hive-partition-value, or declare",
                  "Declare")
              + " the column as string");
    }
  }

  /** Checks an earlier partition, which can have other types if it dates from before a rebuild. */
  public boolean readsOrWarns(Partition data, Reporter reporter) {
    try {
      checkReads(data);
      return true;
    } catch (LadleException e) {
      reporter.warning("Leaving an earlier partition unregistered. " + e.getMessage());
      return false;
    }
  }

  /** Fails unless this table shows the values that a partition's files hold. */
  public void checkReads(Partition data) {
    checkReads(data.location(), data.manifest().format(), data.manifest().schema());
  }

  void checkReads(Location location, FileFormat files, Schema stored) {
    String remedy = "Write the data again for this table, or register it in another";
    if (!format.isSameKind(files) || !Objects.equals(format.textLayout(), files.textLayout())) {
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

package dev.ladle.hive;

import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Published;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import dev.ladle.text.TextLayout;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Hive table of a kind that Ladle can write.
 *
 * @param text the layout of its text files; null means Parquet
 * @param location null only until the metastore has chosen one
 */
public record HiveTable(
    TableName name,
    String comment,
    List<HiveColumn> columns,
    @Nullable TextLayout text,
    @Nullable String location,
    @Nullable HiveColumn partitionColumn,
    WantedTable.Ownership ownership) {
  public HiveTable {
    columns = List.copyOf(columns);
  }

  /** The address of a location. A bare path would mean the metastore's own file system. */
  static String address(Location location) {
    String path = location.toString();
    return path.startsWith("/") ? "file:" + path : path;
  }

  HiveTable withColumns(List<HiveColumn> others) {
    return new HiveTable(name, comment, others, text, location, partitionColumn, ownership);
  }

  HiveTable withComment(String other) {
    return new HiveTable(name, other, columns, text, location, partitionColumn, ownership);
  }

  /** The unpartitioned table that shows one partition of this one. */
  HiveTable latestAt(Location partition) {
    return new HiveTable(
        name.latest(),
        comment,
        columns,
        text,
        address(partition),
        null,
        WantedTable.Ownership.EXTERNAL);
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

  /** For an earlier partition: one from before a fresh start can have other types. */
  public boolean readsOrWarns(Published data, Reporter reporter) {
    try {
      checkReads(data);
      return true;
    } catch (LadleException e) {
      reporter.warning("Leaving an earlier partition unregistered. " + e.getMessage());
      return false;
    }
  }

  /** Fails unless this table shows the values that a partition's files hold. */
  public void checkReads(Published data) {
    checkReads(data.location(), data.manifest().format(), data.manifest().schema());
  }

  void checkReads(Location location, FileFormat format, Schema stored) {
    String remedy = "Write the data again for this table, or register it in another";
    if (!Objects.equals(text, format.text())) {
      throw name.refusal(
          "it is stored as "
              + HiveText.describe(text)
              + ", but "
              + location
              + " as "
              + HiveText.describe(format.text()),
          remedy);
    }
    List<String> names = columns.stream().map(HiveColumn::name).toList();
    for (int i = 0; i < stored.size(); i++) {
      // Hive matches Parquet columns by name, and text fields by position.
      int index = names.indexOf(stored.name(i).toLowerCase(Locale.ROOT));
      if (index < 0 || (text != null && index != i)) {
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

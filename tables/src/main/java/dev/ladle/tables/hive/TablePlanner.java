package dev.ladle.tables.hive;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Decides what a table must become for the wanted rows, and how they must be written for it. */
public final class TablePlanner {
  private static final int MAX_COMMENT_LENGTH = 256;
  private static final Pattern BREAKS_A_NAME = Pattern.compile("[.,:;\\p{Cntrl}]|\\$\\{");

  private final TableName name;
  private final ColumnDefinitions wanted;
  private final FileFormat format;
  private final List<HiveColumn> declared = new ArrayList<>();
  private final List<Column> written = new ArrayList<>();

  private TablePlanner(TableDefinition table, FileFormat format) {
    this.name = table.name();
    this.wanted = table.columns();
    this.format = format;
    for (String partitionColumn : table.partitionColumns()) {
      if (wanted.schema().indexOf(partitionColumn) >= 0) {
        throw name.refusal(
            "the partition column " + partitionColumn + " is also a column of the rows",
            "Choose another name for the partition column");
      }
    }
  }

  static WritePlan forNew(TableDefinition wanted) {
    TextLayout asked = wanted.format().textLayout();
    FileFormat plain =
        asked == null
            ? Formats.plain(wanted.format())
            : Formats.text(HiveText.declarable(wanted.name(), asked));
    FileFormat compressed = plain.withCompressionOf(wanted.format());
    Location location = wanted.location();
    HiveTable table =
        new HiveTable(
            wanted.name(),
            wanted.comment(),
            List.of(),
            compressed.hiveStorage().equals(plain.hiveStorage()) ? plain : compressed,
            location == null ? null : HiveTable.address(location),
            wanted.partitionColumns().stream()
                .map(column -> new HiveColumn(column, "string", ""))
                .toList(),
            wanted.ownership(),
            wanted.properties());
    TablePlanner planner = new TablePlanner(wanted, table.formatFor(wanted.format()));
    wanted.columns().schema().columns().forEach(planner::append);
    wanted.partitionColumns().forEach(planner::checkName);
    return planner.plan(table);
  }

  public static WritePlan forExisting(
      HiveTable table, TableDefinition wanted, TableDefinition.Growth growth) {
    TablePlanner planner = new TablePlanner(wanted, table.formatFor(wanted.format()));
    planner.checkPartitioning(table.partitionNames(), wanted.partitionColumns());
    Schema source = wanted.columns().schema();
    List<String> names = table.columns().stream().map(HiveColumn::name).toList();
    List<Column> added =
        source.columns().stream()
            .filter(column -> !names.contains(column.name().toLowerCase(Locale.ROOT)))
            .toList();
    if (growth == TableDefinition.Growth.FIXED && !added.isEmpty()) {
      throw table
          .name()
          .refusal(
              "it lacks the source's columns ("
                  + String.join(", ", new Schema(added).names())
                  + ")",
              Problem.HIVE_LACKS_COLUMNS);
    }
    table.columns().forEach(column -> planner.keep(column, growth));
    added.forEach(planner::append);
    boolean followsComment =
        growth == TableDefinition.Growth.FOLLOW_SOURCE && !wanted.comment().isEmpty();
    return planner.plan(followsComment ? table.withComment(wanted.comment()) : table);
  }

  private WritePlan plan(HiveTable table) {
    return new WritePlan(table.withColumns(declared), format, new Schema(written));
  }

  private void checkPartitioning(List<String> actual, List<String> asked) {
    String has = actual.isEmpty() ? "no column" : String.join(", ", actual);
    String needs = asked.isEmpty() ? "no column" : String.join(", ", asked);
    if (!has.equalsIgnoreCase(needs)) {
      throw name.refusal(
          "it is partitioned by " + has + ", and this run by " + needs,
          Problem.HIVE_OTHER_PARTITIONS);
    }
  }

  private void append(Column source) {
    String type = HiveTypes.of(source.type(), format);
    String mapped = wanted.hiveTypes().get(source.name());
    if (mapped != null) {
      HiveColumn asked = new HiveColumn(source.name(), mapped, "");
      ColumnType parsed = typeOf(asked);
      type = HiveTypes.isString(asked.type()) ? asked.type() : parsed.toString();
    }
    checkName(source.name());
    add(new HiveColumn(source.name(), type, commentOn(source)), source);
  }

  private void keep(HiveColumn column, TableDefinition.Growth growth) {
    ColumnType type = typeOf(column);
    int index = wanted.schema().indexOf(column.name());
    if (index < 0) {
      declared.add(column);
      written.add(new Column(column.name(), encoded(type)));
      return;
    }
    Column source = wanted.schema().columns().get(index);
    boolean follows = growth == TableDefinition.Growth.FOLLOW_SOURCE;
    boolean widens =
        follows && !wanted.isConvertible(column.name()) && HiveTypes.widens(type, source.type());
    // Where the source has no comment, one that was written in Hive stays.
    add(
        new HiveColumn(
            column.name(),
            widens ? HiveTypes.of(source.type(), format) : column.type(),
            follows && !commentOn(source).isEmpty() ? commentOn(source) : column.comment()),
        source);
  }

  private void add(HiveColumn column, Column source) {
    if (format
        .hiveStorage()
        .unreadableInNames()
        .chars()
        .anyMatch(sign -> column.name().indexOf(sign) >= 0)) {
      throw name.refusal(
          "Hive cannot read a " + format.name() + " column named " + Words.quoted(column.name()),
          Problem.HIVE_COLUMN_NAME,
          ", or write text");
    }
    if (HiveTypes.maxLength(column.type()) < Long.MAX_VALUE && !format.fillsVarchar()) {
      throw name.refusal(
          "its column "
              + column.name()
              + " is "
              + column.type()
              + ", which Hive cannot read from Ladle's "
              + format.name(),
          "Declare the column as string");
    }
    if (HiveTypes.maxLength(column.type()) < Long.MAX_VALUE && !wanted.checksLengths()) {
      throw name.refusal(
          "its column "
              + column.name()
              + " is "
              + column.type()
              + ", and Hive would cut longer values short",
          "Declare the column as string");
    }
    declared.add(column);
    written.add(new Column(source.name(), typeToWrite(column, format.storedType(source.type()))));
  }

  private ColumnType typeToWrite(HiveColumn column, ColumnType source) {
    ColumnType type = typeOf(column);
    // Spark 3 reads a Parquet column only as the very type that it was written with.
    boolean asItIs =
        format.storesTypes()
            ? source.isText()
                ? HiveTypes.isString(column.type())
                : HiveTypes.of(source, format).equals(column.type())
            : HiveTypes.reads(column.type(), source, format);
    if (asItIs) {
      return source;
    }
    // A date widened to a timestamp would be stored in an encoding that Hive 2 and 3 cannot read.
    boolean widens =
        Projection.widens(source, type)
            && HiveTypes.reads(column.type(), type, format)
            && !(format.storesTypes() && type.kind() == ColumnType.Kind.TIMESTAMP);
    if (widens
        || (type.kind() == ColumnType.Kind.STRING && source.kind() != ColumnType.Kind.BINARY)) {
      return type;
    }
    if (wanted.isConvertible(column.name())
        && HiveTypes.converts(source, type)
        && HiveTypes.reads(column.type(), encoded(type), format)) {
      return encoded(type);
    }
    throw name.refusal(
        "its column "
            + column.name()
            + " is "
            + column.type()
            + ", which would not show every "
            + source
            + " value correctly",
        "Declare the column as " + HiveTypes.of(source, format) + ", or name another table");
  }

  private ColumnType typeOf(HiveColumn column) {
    return HiveTypes.parse(column.type())
        .orElseThrow(
            () ->
                name.refusal(
                    "its column "
                        + column.name()
                        + " is "
                        + Words.quoted(column.type())
                        + ", which is not a type that Ladle writes",
                    "Declare it as a number, string, date, timestamp, boolean or binary"));
  }

  private void checkName(String column) {
    if (BREAKS_A_NAME.matcher(column).find()) {
      throw name.refusal(
          "Hive cannot query a column named " + Words.quoted(column), Problem.HIVE_COLUMN_NAME);
    }
  }

  // The metastore's database cannot hold a longer comment.
  private String commentOn(Column source) {
    String comment = wanted.comments().getOrDefault(source.name(), "");
    if (comment.length() <= MAX_COMMENT_LENGTH) {
      return comment;
    }
    boolean splitsPair = Character.isLowSurrogate(comment.charAt(MAX_COMMENT_LENGTH));
    return comment.substring(0, MAX_COMMENT_LENGTH - (splitsPair ? 1 : 0));
  }

  /** Returns the type in which every Hive reads a column of the declared type. */
  private ColumnType encoded(ColumnType declared) {
    return declared.kind() == ColumnType.Kind.TIMESTAMP && format.int96Zone() != null
        ? ColumnType.of(ColumnType.Kind.TIMESTAMP_INT96)
        : declared;
  }
}

package dev.ladle.pipeline.imports;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Chain;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Identity;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.rows.NullFiller;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.HiveColumns;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.ColumnDefinitions;
import dev.ladle.tables.hive.HiveColumn;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.StorageStanza;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.WritePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out how an import's rows must be written for a Hive table.
 *
 * @param existing null if the table is to be created
 */
record HiveLayout(
    HiveRequest request,
    @Nullable HiveTable existing,
    HivePartitioning partitioning,
    Catalog catalog,
    Reporter reporter) {
  private static final int MAX_VARCHAR = 65_535;

  /** The table as it is wanted, and the rows as they must be. */
  record Planned(TableDefinition table, ImportLayout rows) {}

  Planned plan(
      SourceDatabase database, Relation relation, List<String> names, ValueEncoding asked) {
    ValueEncoding encoding =
        asked.withFormat(format(asked.format())).withDefault(ValueStyle.Timestamps.INT96);
    ImportLayout natural = encoding.apply(database, relation, names, request.isHCatalog());
    ValueStyle style = natural.mapping().style();
    List<SourceColumn> read =
        natural.mapping().columns().stream()
            .filter(
                column ->
                    !request.isHCatalog() || !partitioning.columns().contains(lowerCase(column)))
            .toList();
    List<SourceColumn> stored =
        existing == null || request.isHCatalog() ? read : byPosition(read, existing);
    Schema types = natural.mapping().withColumns(read).schema();
    Schema schema =
        new Schema(
            IntStream.range(0, read.size())
                .mapToObj(i -> new Column(stored.get(i).name(), types.type(i)))
                .toList());

    // A column that the table declares as a timestamp needs the zone, whatever the source's type
    // is.

    FileFormat zoned =
        style.timestamps() == ValueStyle.Timestamps.INT96
            ? natural.format().withInt96Zone(style.zone().name())
            : natural.format();
    TableDefinition wanted =
        definition(
            relation,
            HiveColumns.of(schema, stored, hiveTypes(stored, style), schema.names()),
            zoned);
    WritePlan plan = existing == null ? WritePlan.forNewTable(wanted) : catalog.plan(wanted);
    if (!partitioning.columns().isEmpty()) {
      plan.table().checkPartitionValues(partitioning.values());
    }

    List<SourceColumn> ordered = new ArrayList<>();
    Map<String, ColumnType> converted = new HashMap<>();
    for (Column column : plan.schema().columns()) {
      int index = schema.indexOf(column.name());
      SourceColumn source =
          index < 0 ? database.metadata().nullColumn(column.name()) : stored.get(index);
      ordered.add(source);
      if (!column.type().equals(source.storedType(style.withTypes(Map.of())))) {
        converted.put(source.name(), column.type());
      }
    }
    List<SourceColumn> dynamic =
        request.isHCatalog() ? dynamicColumns(natural.mapping()) : List.of();
    dynamic.forEach(column -> converted.put(column.name(), ColumnType.of(ColumnType.Kind.STRING)));
    ordered.addAll(dynamic);
    RowMapping mapping = new RowMapping(ordered, style.withTypes(converted));
    FileFormat files = files(plan, asked.format());
    return new Planned(
        wanted,
        new ImportLayout(
            mapping,
            files,
            new Chain(
                List.of(
                    encoding.withFormat(files).cleaner(mapping),
                    nullFiller(asked.format(), plan, schema),
                    new LengthCheck(plan.table().maxLengths()))),
            Relation.names(dynamic)));
  }

  private static String lowerCase(SourceColumn column) {
    return column.name().toLowerCase(Locale.ROOT);
  }

  private FileFormat format(FileFormat asked) {
    StorageStanza stanza = request.stanza();
    FileFormat declared =
        existing != null ? existing.format() : stanza != null ? stanza.format() : asked;
    // HCatalog has no option for the format, so a codec that was asked for applies to the table's.

    FileFormat wanted =
        stanza != null && asked.compression() != Compression.NONE
            ? declared.withCompression(asked.compression())
            : stanza != null ? declared : asked;
    return existing == null ? wanted : existing.formatFor(wanted);
  }

  private static FileFormat files(WritePlan plan, FileFormat asked) {
    TextLayout text = plan.format().textLayout();
    if (text != null) {
      return Formats.text(text.withRaw(asked.textLayout() != null && asked.textLayout().raw()))
          .withCompressionOf(plan.format());
    }
    return Int96Zones.appliesTo(plan.schema()) ? plan.format() : plan.format().withInt96Zone(null);
  }

  /**
   * Sqoop fills a table by position. Equal sets of names are matched by name, which is what their
   * author meant.
   */
  private List<SourceColumn> byPosition(List<SourceColumn> source, HiveTable table) {
    List<String> declared = table.columns().stream().map(HiveColumn::name).toList();
    List<String> names = source.stream().map(HiveLayout::lowerCase).toList();
    if (Set.copyOf(names).equals(Set.copyOf(declared)) || names.size() > declared.size()) {
      return source;
    }
    for (int i = 0; i < names.size(); i++) {
      if (declared.contains(names.get(i)) && declared.indexOf(names.get(i)) != i) {
        throw table
            .name()
            .refusal(
                "its columns are ("
                    + String.join(", ", declared)
                    + ") and the source's ("
                    + String.join(", ", names)
                    + "), so they go by position, but "
                    + names.get(i)
                    + " is in another place",
                Problem.COLUMN_ORDER);
      }
    }
    reporter.notice(
        "As in Sqoop, the Hive table %s is filled by position: %s.",
        table.name(),
        IntStream.range(0, declared.size())
            .filter(i -> i >= names.size() || !names.get(i).equals(declared.get(i)))
            .mapToObj(i -> declared.get(i) + " gets " + (i < names.size() ? names.get(i) : "NULL"))
            .collect(joining(", ")));
    return IntStream.range(0, source.size())
        .mapToObj(
            i ->
                names.get(i).equals(declared.get(i))
                    ? source.get(i)
                    : source.get(i).named(declared.get(i)))
        .toList();
  }

  private List<SourceColumn> dynamicColumns(RowMapping mapping) {
    return partitioning.open().stream()
        .map(
            name ->
                mapping.columns().stream()
                    .filter(column -> lowerCase(column).equals(name))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            request
                                .name()
                                .refusal(
                                    "its partition column "
                                        + name
                                        + " has no value, and is not a column of the source",
                                    "Give it one with --hcatalog-partition-keys and"
                                        + " --hcatalog-partition-values")))
        .toList();
  }

  /** A table that HCatalog creates has the types that Sqoop gave it. */
  private Map<String, String> hiveTypes(List<SourceColumn> columns, ValueStyle style) {
    Map<String, String> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (existing != null) {
      return types;
    }
    for (SourceColumn column : request.isHCatalog() ? columns : List.<SourceColumn>of()) {
      SourceType type = column.type();
      int bits = column.storedType(style).integerBits();
      if (type.isDate()) {
        types.put(column.name(), "string");
      } else if (bits > 0 && bits < Integer.SIZE) {
        types.put(column.name(), "int");
      } else if (style.format().fillsVarchar()
          && type.declared().matches("(?i)(var)?char.*")
          && type.capacity() > 0
          && type.capacity() <= MAX_VARCHAR) {
        types.put(
            column.name(),
            (type.declared().matches("(?i)char\\(.*") && type.capacity() < 256
                    ? "char("
                    : "varchar(")
                + type.capacity()
                + ")");
      }
    }
    types.putAll(request.types());
    return types;
  }

  private TableDefinition definition(
      Relation relation, ColumnDefinitions columns, FileFormat format) {
    return new TableDefinition(
        request.name(),
        relation.comment(),
        columns,
        HiveImportTarget.asDeclared(format),
        request.externalDirectory(),
        partitioning.columns(),
        request.externalDirectory() == null || request.isHCatalog()
            ? TableDefinition.Ownership.MANAGED
            : TableDefinition.Ownership.EXTERNAL,
        TableDefinition.Growth.FIXED,
        request.stanza() == null ? Map.of() : request.stanza().properties());
  }

  /** Hive shows a marker such as 0 as that number, which is why scripts give it. */
  private BatchTransform nullFiller(FileFormat asked, WritePlan plan, Schema read) {
    TextLayout text = asked.textLayout();
    TextLayout declared = plan.format().textLayout();
    if (request.isHCatalog()
        || text == null
        || declared == null
        || text.nullNonString().equals(declared.nullString())) {
      return new Identity();
    }
    List<String> columns =
        NullFiller.fillable(plan.schema(), text.nullNonString()).stream()
            .filter(name -> read.indexOf(name) >= 0)
            .toList();
    if (!columns.isEmpty()) {
      reporter.notice(
          "As in Sqoop, Hive will show %s for NULL in %s.",
          text.nullNonString(), String.join(", ", columns));
    }
    return new NullFiller(columns, text.nullNonString());
  }
}

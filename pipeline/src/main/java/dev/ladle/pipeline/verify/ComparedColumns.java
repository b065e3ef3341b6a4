package dev.ladle.pipeline.verify;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a snapshot and its table have in common.
 *
 * @param table with just the columns to fetch, mapped to their types in {@code schema}
 * @param schema the snapshot's columns, widened where the table's have been
 * @param compared those of the fetched columns that must be equal, the key among them
 * @param skipped why each other column is not compared, by name
 * @param altered the columns whose type in the source is no longer the one that was read
 */
record ComparedColumns(
    SourceTable table,
    Schema schema,
    List<String> compared,
    Map<String, String> skipped,
    List<String> altered) {
  static ComparedColumns ofKey(SourceTable table, Schema stored) {
    return ofKey(table, stored, List.of());
  }

  /**
   * Compares the key, and fetches those of the {@code others} that the source has along with it.
   */
  static ComparedColumns ofKey(SourceTable table, Schema stored, Collection<String> others) {
    List<String> fetched =
        table.schema().names().stream()
            .filter(
                name ->
                    table.key().contains(name) || others.stream().anyMatch(name::equalsIgnoreCase))
            .toList();
    Schema schema = widened(stored, table.schema(), fetched);
    return new ComparedColumns(
        narrowed(table, schema, fetched), schema, table.key(), Map.of(), List.of());
  }

  static ComparedColumns ofRows(SourceTable table, Manifest manifest) {
    return ofRows(
        table,
        manifest.schema(),
        manifest.provenance().rules(),
        requireNonNull(manifest.provenance().source()));
  }

  /** {@code was} describes the table that the stored rows were read from. */
  static ComparedColumns ofRows(
      SourceTable table, Schema stored, MergeRules merging, Provenance.Source was) {
    Map<String, String> read = byName(was.mysqlTypes());
    Map<String, String> rules = byName(merging.columnRules());
    Schema natural = table.storedAs(new Schema(List.of())).schema();
    List<String> fetched = new ArrayList<>();
    List<String> altered = new ArrayList<>();
    Map<String, String> skipped = new LinkedHashMap<>();
    for (SourceColumn column : table.mapping().columns()) {
      String name = column.name();
      String declared = read.get(name);
      if (declared == null || stored.indexOf(name) < 0) {
        skipped.put(name, "added in " + table.product());
        continue;
      }
      boolean isKey = table.key().contains(name);
      ColumnType now = natural.type(natural.indexOf(name));
      if (!name.equals(table.source().shardColumn())
          && !now.equals(
              column
                  .declaredAs(declared)
                  .storedType(table.mapping().style().withTypes(Map.of())))) {
        altered.add(name);
        ColumnType kept = stored.type(stored.indexOf(name));
        if (!isKey && !Projection.widens(kept, now) && !Projection.widens(now, kept)) {
          skipped.put(name, "changed to " + column.type() + " in " + table.product());
          continue;
        }
      }
      fetched.add(name);
      String rule = rules.getOrDefault(name, rules.getOrDefault("*", "replace")).strip();
      if (column.isVolatile()) {
        skipped.put(name, "computed anew by each read");
      } else if (!isKey && !rule.equalsIgnoreCase("replace")) {
        skipped.put(name, "merged by the rule " + rule);
      }
    }
    List<String> compared = fetched.stream().filter(name -> !skipped.containsKey(name)).toList();
    stored.names().stream()
        .filter(name -> natural.indexOf(name) < 0 && !merging.addedColumns().contains(name))
        .forEach(name -> skipped.put(name, "not in " + table.product()));
    Schema schema = widened(stored, natural, altered);
    return new ComparedColumns(
        narrowed(table, schema, fetched), schema, compared, skipped, altered);
  }

  private static Map<String, String> byName(Map<String, String> values) {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byName.putAll(values);
    return byName;
  }

  private static Schema widened(Schema stored, Schema source, List<String> names) {
    List<Column> columns = new ArrayList<>(stored.columns());
    for (String name : names) {
      int index = stored.require(name, "--merge-key");
      ColumnType type = source.type(source.indexOf(name));
      if (Projection.widens(stored.type(index), type)) {
        columns.set(index, new Column(stored.name(index), type));
      }
    }
    return new Schema(columns);
  }

  private static SourceTable narrowed(SourceTable table, Schema schema, List<String> names) {
    return table.storedAs(schema).mapped(mapping -> only(mapping, names));
  }

  static RowMapping only(RowMapping mapping, List<String> names) {
    return mapping.withColumns(
        mapping.columns().stream().filter(column -> names.contains(column.name())).toList());
  }

  /** Returns none for an append partition from before the source renamed it. */
  List<String> key() {
    return table.key().stream().allMatch(name -> schema.indexOf(name) >= 0)
        ? table.key()
        : List.of();
  }

  /** Returns these columns, in this order. */
  Schema select(List<String> names) {
    return new Key(schema, names).schema();
  }

  /** A shard's rows are compared with its own, so its name need not be hashed. */
  List<String> hashed() {
    return compared.stream().filter(name -> !name.equals(table.source().shardColumn())).toList();
  }

  RowHash hash(Shard shard, Hashing hashing) {
    Checksums server = shard.database().checksums();
    RowMapping mapping = only(shard.mapping(), hashed());
    return hashing != Hashing.ON_SERVER
        ? new LocalHash(hashed())
        : areKeys() ? server.keyHash(mapping) : server.hash(mapping);
  }

  boolean areKeys() {
    return compared.equals(key());
  }
}

package dev.ladle.extractor.postgres;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.TableVersion;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowMapper;
import dev.ladle.extractor.source.SourceDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells from a table's files whether it was truncated, swapped or rewritten, each of which gives it
 * a new file.
 */
record PostgresStorage(JdbcPool database) {
  private static final String FILE =
      """
      SELECT hashtextextended(oid || ':' || relfilenode, 0), md5(pg_get_viewdef(oid))
      FROM pg_class WHERE oid = ?::regclass\
      """;

  // A partition or a child that is detached and attached again gets a new row in pg_inherits.
  private static final String PARTITIONS =
      """
      WITH RECURSIVE tree (id, links) AS (SELECT ?::regclass::oid, '' UNION ALL
        SELECT inhrelid, links || i.xmin || ':' FROM tree JOIN pg_inherits i ON inhparent = id)
      SELECT id, hashtextextended(min(links || relfilenode), 0)
      FROM tree JOIN pg_class c ON c.oid = id WHERE links <> '' AND relkind <> 'p' GROUP BY id\
      """;

  // A column that is dropped and added again gets a new number. Its text also follows the labels of
  // each enum and the fields of each composite in its type, at any depth.
  private static final String DEFINITIONS =
      """
      SELECT attname, concat_ws(' ', attnum,
        (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
          WHERE adrelid = attrelid AND adnum = attnum AND attgenerated <> ''),
        (WITH RECURSIVE used (id) AS (SELECT a.atttypid UNION
            SELECT part FROM used JOIN pg_type t ON t.oid = id, LATERAL (
              SELECT typelem UNION ALL SELECT typbasetype
              UNION ALL SELECT rngsubtype FROM pg_range r
                WHERE id::text IN (rngtypid::text, to_jsonb(r) ->> 'rngmultitypid')
              UNION ALL SELECT f.atttypid FROM pg_attribute f
                WHERE f.attrelid = typrelid AND f.attnum > 0) AS parts (part)
            WHERE part <> 0)
          SELECT NULLIF(concat(
            (SELECT md5(string_agg(enumlabel, ',' ORDER BY e.oid))
              FROM pg_enum e JOIN used ON id = enumtypid),
            (SELECT md5(string_agg(f.attnum || ':' || f.atttypid, ',' ORDER BY id, f.attnum))
              FROM used JOIN pg_type t ON t.oid = id
                JOIN pg_attribute f ON f.attrelid = typrelid AND f.attnum > 0)), '')))
      FROM pg_attribute a WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped\
      """;

  /**
   * The tables that this transaction has opened, which for a view or a query are those beneath it.
   */
  static final String OPENED =
      "SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation' AND"
          + " relation >= 16384";

  TableVersion version(Relation relation, PostgresCatalog catalog) {
    Map<String, String> definitions = new HashMap<>();
    catalog
        .rows(DEFINITIONS, relation, row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(column -> definitions.put(column.getKey(), column.getValue()));
    Map<String, Long> partitions =
        catalog
            .rows(PARTITIONS, relation, row -> Map.entry(row.getString(1), row.getLong(2)))
            .stream()
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    RowMapper<Map.Entry<Long, Optional<String>>> mapper =
        row -> Map.entry(row.getLong(1), Optional.ofNullable(row.getString(2)));
    // Asked alone, the server says that a table is gone.
    Map.Entry<Long, Optional<String>> file =
        catalog.rows(FILE, relation, mapper).stream()
            .findFirst()
            .orElseGet(() -> database.one(PostgresMetadata.catalog(FILE, relation.from()), mapper));
    return new TableVersion(
        "postgresql",
        file.getKey(),
        null,
        file.getValue().orElse(null),
        definitions,
        partitions,
        true);
  }

  /**
   * Opens the tables beneath a relation, and returns the rows of a query that may ask for {@link
   * #OPENED}.
   */
  <T> List<T> afterOpening(Relation relation, Sql query, RowMapper<T> mapper) {
    return database.ask(
        session -> {
          session.list(Sql.of("SELECT FROM " + relation.from() + " LIMIT 0"), 0, row -> true);
          return session.list(query, 0, mapper);
        });
  }

  /** A table that has joined since, such as a new partition, replaces nothing. */
  SourceDatabase.TableWatch watch(Relation relation) {
    List<String> before = files(relation);
    return () -> !Set.copyOf(files(relation)).containsAll(before);
  }

  private List<String> files(Relation relation) {
    return afterOpening(
        relation,
        Sql.of(
            "SELECT oid || ':' || relfilenode FROM pg_class WHERE relkind IN ('r', 'p', 'm') AND"
                + " oid IN ("
                + OPENED
                + ")"),
        row -> row.getString(1));
  }
}

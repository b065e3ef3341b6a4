package dev.ladle.extractor.postgres;

import dev.ladle.common.manifest.TableVersion;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowMapper;
import dev.ladle.extractor.source.SourceDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells from a table's files whether it was truncated, swapped or rewritten, each of which gives it
 * a new file.
 */
record PostgresStorage(JdbcPool database) {
  // A partition counts only if it was attached later than it was made, or has been rewritten. So
  // the empty one that each day adds changes nothing.

  private static final String FILES =
      """
      SELECT hashtextextended(string_agg(c.oid || ':' || relfilenode, ',' ORDER BY c.oid), 0),
        md5(pg_get_viewdef(?::regclass))
      FROM pg_class c WHERE c.oid = ?::regclass OR c.oid IN (SELECT relid FROM pg_partition_tree(?::regclass))
        AND (relfilenode NOT IN (0, c.oid) OR EXISTS (SELECT FROM pg_inherits i, pg_type t
          WHERE inhrelid = c.oid AND t.oid = reltype AND NOT i.xmin = t.xmin))\
      """;
  // A column that is dropped and added again gets a new number, and an enum's label can be renamed.

  private static final String DEFINITIONS =
      """
      SELECT attname, concat_ws(' ', attnum,
        (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum AND attgenerated <> ''),
        (SELECT md5(string_agg(enumlabel, ',' ORDER BY e.oid)) FROM pg_enum e, pg_type t
          WHERE t.oid = atttypid AND enumtypid IN (t.oid, typelem, typbasetype)))
      FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped\
      """;

  /**
   * The tables that this transaction has opened, which for a view or a query are those beneath it.
   */
  static final String OPENED =
      "SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation' AND"
          + " relation >= 16384";

  TableVersion version(Relation relation) {
    String name = relation.from();
    Map<String, String> definitions = new HashMap<>();
    database
        .list(
            PostgresMetadata.catalog(DEFINITIONS, name),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(column -> definitions.put(column.getKey(), column.getValue()));
    return database.one(
        PostgresMetadata.catalog(FILES, name, name, name),
        row -> new TableVersion("postgresql", row.getLong(1), null, row.getString(2), definitions));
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

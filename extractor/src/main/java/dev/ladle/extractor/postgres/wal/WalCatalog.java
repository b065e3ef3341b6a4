package dev.ladle.extractor.postgres.wal;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Describes a table by all that shows whether it has changed in a way which the log does not. */
record WalCatalog(Slot slot) {
  /** The table's own number, and the rows by which it is published. */
  static final String IDENTITY = "identity";

  static final String OID = "oid";

  /**
   * For each table that holds rows: its number, the transactions that attached it, and its file.
   */
  static final String LEAVES = "leaves";

  /** The highest number that a column has ever had. */
  static final String LAST_NUMBER = "lastNumber";

  static final String NUMBER = "number";

  /** The name and type that the log gives a column. */
  static final String LOGGED_NAME = "name";

  static final String LOGGED_TYPE = "type";

  /** The last transaction that altered the column. */
  static final String VERSION = "version";

  /** What else its text depends on, such as an enum's labels. */
  static final String DEFINITION = "definition";

  static final String CAST = "cast";
  static final String COLLATE = "collate";

  /** What the rows have that are older than the column. */
  static final String MISSING = "missing";

  static final String TREE =
      """
      WITH RECURSIVE tree (id, links) AS (SELECT ?::regclass::oid, '' UNION ALL
        SELECT inhrelid, links || i.xmin || '+' FROM tree JOIN pg_inherits i ON inhparent = id)
      """;

  private static final String TABLE =
      TREE
          + """
          SELECT ?::regclass::oid,
            (SELECT COALESCE(string_agg(concat_ws('/', p.oid, p.xmin, r.oid), ',' ORDER BY p.oid), '') FROM pg_publication p
              LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = ?::regclass WHERE pubname IN (?, ?)),
            (SELECT COALESCE(string_agg(concat_ws(':', id, links, relfilenode), ',' ORDER BY id), '')
              FROM tree JOIN pg_class c ON c.oid = id WHERE relkind <> 'p'),
            (SELECT relnatts FROM pg_class WHERE oid = ?::regclass)\
          """;

  private static final String COLUMNS =
      TREE
          + """
          SELECT attname, attnum, atttypid || '/' || atttypmod, a.xmin, format_type(atttypid, atttypmod),
            NULLIF(attcollation, 0)::regcollation,
            (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum AND attgenerated <> ''),
            (SELECT (min(m.attmissingval::text)::text[])[1] FROM tree JOIN pg_attribute m ON m.attrelid = id
              WHERE m.attname = a.attname AND m.atthasmissing)
          FROM pg_attribute a WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
          """;

  /** One table that holds rows. */
  record Leaf(String links, String file) {}

  static Map<String, Leaf> leaves(LoggedTable table) {
    return Stream.of(table.trait(LEAVES).split(",", -1))
        .filter(leaf -> !leaf.isEmpty())
        .map(leaf -> leaf.split(":", -1))
        .collect(toMap(parts -> parts[0], parts -> new Leaf(parts[1], parts[2])));
  }

  LoggedTable describe(String database, String name) {
    WalServer server = slot.server();
    Relation table = server.metadata.table(database, name);
    String from = table.from();
    Map<String, String> definitions = server.metadata.version(table).generated();
    List<LoggedTable.LoggedColumn> columns =
        server.list(
            COLUMNS,
            row -> {
              Map<String, String> traits = new HashMap<>();
              List<String> names =
                  List.of(
                      LOGGED_NAME,
                      NUMBER,
                      LOGGED_TYPE,
                      VERSION,
                      CAST,
                      COLLATE,
                      LoggedTable.LoggedColumn.GENERATED,
                      MISSING);
              for (int i = 0; i < names.size(); i++) {
                if (row.getString(i + 1) != null) {
                  traits.put(names.get(i), row.getString(i + 1));
                }
              }
              String own = row.getString(1);
              traits.put(DEFINITION, definitions.getOrDefault(own, ""));
              SourceColumn column =
                  table
                      .find(own)
                      .orElseThrow(
                          () ->
                              new LadleException(
                                  "%s was altered while it was described. Run again.", name));
              return new LoggedTable.LoggedColumn(
                  own, column.type().declared(), column.collation(), traits);
            },
            from,
            from);
    return new LoggedTable(
        columns,
        List.of(),
        server
            .list(
                TABLE,
                row ->
                    Map.of(
                        OID,
                        row.getString(1),
                        IDENTITY,
                        row.getString(1) + " " + row.getString(2),
                        LEAVES,
                        row.getString(3),
                        LAST_NUMBER,
                        row.getString(4)),
                from,
                from,
                from,
                slot.publication(false),
                slot.publication(true),
                from)
            .get(0),
        null,
        null);
  }

  /** True if a partition was made by the transaction that attached it, and got no row there. */
  boolean beganEmpty(String leaf) {
    WalServer server = slot.server();
    return server
        .list(
            "SELECT c.oid::regclass::text, i.xmin FROM pg_class c JOIN pg_type t ON t.oid = reltype"
                + " JOIN pg_inherits i ON inhrelid = c.oid WHERE c.oid = ?::oid AND t.xmin = i.xmin"
                + " AND has_table_privilege(inhparent, 'SELECT')",
            row -> Map.entry(row.getString(1), row.getString(2)),
            leaf)
        .stream()
        .anyMatch(
            made ->
                server
                    .database
                    .list(
                        Sql.of(
                            "SELECT 1 FROM "
                                + server
                                    .texts("SELECT pg_partition_root(?::oid)::text", leaf)
                                    .get(0)
                                + " WHERE tableoid = "
                                + leaf
                                + " AND xmin = '"
                                + made.getValue()
                                + "' LIMIT 1"),
                        row -> true)
                    .isEmpty());
  }
}

package dev.ladle.extractor.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.read.StandardMetadata;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.CatalogCache;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks PostgreSQL what its tables hold. A table's "database" is {@code DATABASE.SCHEMA}, so that a
 * copy notices another of either.
 */
final class PostgresMetadata extends StandardMetadata {
  // NOT NULL proves nothing while it is NOT VALID, or on a foreign table.
  // A domain may rest on another, and the innermost that has a modifier gives it.

  private static final String COLUMNS =
      """
      SELECT attname,
        NOT attnotnull OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid
            AND contype = 'n' AND conkey = ARRAY[attnum] AND (connoinherit OR NOT convalidated))
          OR (SELECT relkind = 'f' FROM pg_class WHERE oid = attrelid),
        COALESCE(col_description(attrelid, attnum), ''),
        base.typnamespace = 'pg_catalog'::regnamespace AND base.typtype = 'b' AND base.typcategory <> 'A',
        format_type(base.oid, base.modifier),
        base.typname = 'citext' OR NOT COALESCE(collisdeterministic, true),
        COALESCE(pg_get_expr(adbin, adrelid), ''),
        EXISTS (SELECT FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
          WHERE tgrelid = attrelid AND tgtype & 19 = 19 AND tgenabled <> 'D'
            AND (position('new.' || lower(attname) || '=' IN regexp_replace(lower(prosrc), '[\\s":]', '', 'g')) > 0
              OR proname = 'moddatetime' AND encode(tgargs, 'escape') = attname || '\\000'))
      FROM pg_attribute
      LEFT JOIN pg_collation c ON c.oid = attcollation
      LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum,
      LATERAL (WITH RECURSIVE chain (type, modifier) AS (SELECT atttypid, atttypmod UNION ALL
          SELECT typbasetype, GREATEST(modifier, typtypmod) FROM chain JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
        SELECT t.oid, typname, typnamespace, typtype, typcategory, modifier
        FROM chain JOIN pg_type t ON t.oid = type WHERE typtype <> 'd') AS base
      WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
      """;
  // An index on part of the rows, or one that is checked late, proves nothing about a key. Nor does
  // one on a table that others inherit from.

  private static final String INDEXES =
      """
      SELECT CASE WHEN indisprimary THEN 'PRIMARY' ELSE 'index ' || relname END,
        indisunique AND (indimmediate OR indisprimary) AND NOT EXISTS (SELECT FROM pg_inherits
          JOIN pg_class child ON child.oid = inhrelid WHERE inhparent = indrelid AND NOT relispartition),
        amname = 'btree',
        ARRAY(SELECT COALESCE(attname, '') FROM unnest(indkey::int2[]) WITH ORDINALITY AS part (number, place)
          LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number
          WHERE place <= indnkeyatts ORDER BY place), NOT indimmediate
      FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
      WHERE indrelid = ?::regclass AND indisvalid AND indpred IS NULL ORDER BY 1\
      """;
  private static final String STATUS =
      """
      SELECT CASE WHEN EXISTS (SELECT FROM pg_partition_tree(c.oid) JOIN pg_class leaf ON leaf.oid = relid
          WHERE leaf.relkind = 'f') THEN 'f' ELSE relkind END,
        CASE WHEN reltuples > 0 THEN relpages * current_setting('block_size')::float8 / reltuples ELSE 0 END,
        COALESCE(obj_description(c.oid, 'pg_class'), '')
      FROM pg_class c WHERE c.oid = to_regclass(?) AND relkind IN ('r', 'p', 'm', 'v', 'f')\
      """;
  private static final String RELATIONS =
      "SELECT relname, nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE ";
  private static final Pattern ESTIMATE = Pattern.compile(" rows=(\\d+)");

  private record Status(String kind, long rowBytes, String comment) {}

  private final PostgresDialect dialect;
  private final String prefix;
  private final PostgresCatalog shared;

  PostgresMetadata(JdbcPool database, PostgresDialect dialect, Reporter reporter) {
    super(database, reporter);
    this.dialect = dialect;
    shared = new PostgresCatalog(database, new CatalogCache());
    prefix = database.one(Sql.of("SELECT current_database()"), row -> row.getString(1)) + ".";
  }

  /** Returns a query of the catalog, in which each question mark stands for a text. */
  static Sql catalog(String query, Object... texts) {
    return Sql.of(query.replace("?", Sql.INLINE_MARK), texts);
  }

  private List<String> names(String query, Object... texts) {
    return database.list(catalog(query, texts), row -> row.getString(1));
  }

  private List<String> schemas() {
    return names(
        "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <>"
            + " 'information_schema' ORDER BY 1");
  }

  private String schemaOf(String where) {
    if (!where.startsWith(prefix)) {
      throw new LadleException(
          "The table lies in %s, and --connect names the database %s. Check --connect.",
          where, prefix.substring(0, prefix.length() - 1));
    }
    return where.substring(prefix.length());
  }

  @Override
  public String currentDatabase() {
    String asked = database.login().connector().schema();
    return prefix
        + (asked == null
                ? database.one(
                    Sql.of("SELECT current_schema()"), row -> Optional.ofNullable(row.getString(1)))
                : spelling(asked, schemas()))
            .orElseThrow(
                () ->
                    new LadleException(
                        "PostgreSQL has no schema %s. Name one of these with --source-schema: %s.",
                        asked == null
                            ? "that is on the account's search_path"
                            : Words.quoted(asked),
                        String.join(", ", schemas())));
  }

  @Override
  public List<String> databases() {
    return names("SELECT datname FROM pg_database ORDER BY 1");
  }

  @Override
  public List<String> databasesMatching(Predicate<String> pattern) {
    return schemas().stream().filter(pattern).map(prefix::concat).toList();
  }

  /** A partition's rows are its parent's, so listing both would copy them twice. */
  @Override
  public List<String> tables(String where) {
    return names(
        RELATIONS + "nspname = ? AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1",
        schemaOf(where));
  }

  /**
   * An extension's own tables, and those in which a tool rebuilds others, are no part of the data.
   */
  @Override
  public List<String> allTables() {
    String own = currentDatabase();
    List<String> others =
        database.login().connector().schema() != null
            ? List.of()
            : database.list(
                catalog(
                    RELATIONS
                        + "nspname <> ? AND nspname !~ '^pg_' AND nspname <> 'information_schema'"
                        + " AND relkind IN ('r', 'p') AND NOT relispartition AND"
                        + " has_schema_privilege(n.oid, 'USAGE') AND NOT EXISTS (SELECT FROM"
                        + " pg_depend WHERE deptype = 'e' AND (classid, objid) IN"
                        + " (('pg_class'::regclass, c.oid), ('pg_namespace'::regclass, n.oid)))"
                        + " ORDER BY 2, 1",
                    schemaOf(own)),
                row -> row.getString(2) + "." + row.getString(1));
    return Stream.concat(tables(own).stream(), others.stream()).toList();
  }

  @Override
  public void expect(Collection<String> typed) {
    if (typed.size() > 1) {
      String own = currentDatabase();
      shared.cache().expect(own, tables(own).stream().filter(Set.copyOf(typed)::contains).toList());
    } else {
      shared.cache().expect("", List.of());
    }
  }

  /** A null schema stands for the account's search path. */
  private Optional<Name> find(@Nullable String schema, String typed) {
    Map<String, String> schemaByName = new HashMap<>();
    String bare = typed.replaceFirst("^\"(.*)\"$", "$1");
    database
        .list(
            catalog(
                RELATIONS
                    + "relkind IN ('r', 'p', 'm', 'v', 'f') AND lower(relname) IN (lower(?),"
                    + " lower(?)) AND (nspname = ? OR "
                    + (schema == null)
                    + " AND pg_table_is_visible(c.oid))",
                typed,
                bare,
                requireNonNullElse(schema, "")),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(table -> schemaByName.put(table.getKey(), table.getValue()));
    return spelling(typed, schemaByName.keySet())
        .map(name -> new Name(prefix + schemaByName.get(name), name));
  }

  @Override
  public Name resolve(String typed) {
    return shared
        .cache()
        .databaseOf(typed)
        .map(where -> new Name(where, typed))
        .orElseGet(() -> lookUp(typed));
  }

  private Name lookUp(String typed) {
    String[] parts = typed.split("\\.", 2);
    // A table's own name can hold a dot too.

    return find(
            database.login().connector().schema() == null ? null : schemaOf(currentDatabase()),
            typed)
        .orElseGet(
            () -> {
              if (parts.length == 1) {
                return new Name(currentDatabase(), typed);
              }
              String schema = spelling(parts[0], schemas()).orElse(parts[0]);
              return find(schema, parts[1]).orElse(new Name(prefix + schema, parts[1]));
            });
  }

  @Override
  public Relation table(String where, String name) {
    String schema = schemaOf(where);
    String from = PostgresText.quote(schema) + "." + PostgresText.quote(name);
    Status status =
        shared
            .rows(
                STATUS,
                where,
                name,
                from,
                row -> new Status(row.getString(1), (long) row.getDouble(2), row.getString(3)))
            .stream()
            .findFirst()
            .orElseThrow(() -> noSuchTable(where, name));
    List<SourceColumn> columns = shared.rows(COLUMNS, where, name, from, this::column);
    List<Relation.Index> indexes =
        shared
            .rows(
                INDEXES,
                where,
                name,
                from,
                row -> {
                  List<String> parts = List.of((String[]) row.getArray(4).getArray());
                  List<String> plain = parts.stream().takeWhile(part -> !part.isEmpty()).toList();
                  return new Relation.Index(
                      row.getString(1),
                      row.getBoolean(2) && plain.equals(parts),
                      row.getBoolean(3),
                      plain,
                      row.getBoolean(5));
                })
            .stream()
            .filter(index -> !index.columns().isEmpty())
            .toList();
    Relation.Kind kind =
        switch (status.kind) {
          case "v" -> Relation.Kind.VIEW;
          case "f" -> Relation.Kind.TABLE;
          default -> Relation.Kind.TRANSACTIONAL_TABLE;
        };
    return new Relation(
            where,
            name,
            from,
            columns,
            indexes,
            List.of(),
            kind,
            status.rowBytes > 0 ? status.rowBytes : rowBytes(columns),
            status.comment)
        .requireDistinctColumns();
  }

  private SourceColumn column(ResultSet row) throws SQLException {
    String declared =
        row.getString(5).equals("money")
            ? "money(" + dialect.moneyDigits() + ")"
            : row.getString(5);
    PostgresType builtIn = PostgresType.parse(declared);
    // A user's type may have a built-in one's name, and a manifest's type must start with a letter.

    SourceType type =
        row.getBoolean(4)
                && (builtIn.jdbcType() != Types.OTHER || builtIn.family() == SourceType.Family.JSON)
            ? builtIn
            : PostgresType.parse("other " + declared);
    SourceColumn.Stamping stamping =
        type.isDate() && row.getBoolean(8)
            ? SourceColumn.Stamping.ON_UPDATE
            : type.isDate()
                    && row.getString(7)
                        .matches("(?i).*(now\\(|_timestamp|localtimestamp|current_date).*")
                ? SourceColumn.Stamping.ON_INSERT
                : SourceColumn.Stamping.NEVER;
    return new SourceColumn(
        row.getString(1),
        PostgresText.quote(row.getString(1)),
        type,
        row.getBoolean(2),
        row.getBoolean(6) && type.holdsCharacters() ? "nondeterministic" : "",
        row.getString(3),
        stamping);
  }

  @Override
  protected boolean ignoresCase(ResultSetMetaData result, int column) throws SQLException {
    return result.getColumnTypeName(column).equals("citext");
  }

  ExportTarget target(ExportMode mode) {
    if (!(mode instanceof ExportMode.Call)) {
      Relation table = table(mode.name());
      return new ExportTarget(
          table,
          names(
              "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attgenerated <> ''"
                  + " AND NOT attisdropped",
              table.from()),
          null);
    }
    String schema = schemaOf(currentDatabase());
    String name =
        spelling(
                mode.name(),
                names(
                    "SELECT proname FROM pg_proc WHERE pronamespace = ?::regnamespace",
                    PostgresText.quote(schema)))
            .orElse(mode.name());
    String quoted = PostgresText.quote(schema) + "." + PostgresText.quote(name);
    if (names(
                "SELECT proname FROM pg_proc WHERE pronamespace = ?::regnamespace AND proname = ?",
                PostgresText.quote(schema),
                name)
            .size()
        > 1) {
      throw new LadleException(
          "%s has several routines called %s. Give --call one whose name is its own.",
          schema, name);
    }
    return ExportTarget.procedure(
        schema,
        name,
        quoted,
        database.list(
            catalog(
                "SELECT COALESCE(NULLIF(proargnames[place], ''), 'argument' || place),"
                    + " format_type(type, NULL) FROM pg_proc, unnest(proargtypes::oid[]) WITH"
                    + " ORDINALITY AS argument (type, place) WHERE pronamespace = ?::regnamespace"
                    + " AND proname = ? ORDER BY place",
                PostgresText.quote(schema),
                name),
            row ->
                SourceColumn.computed(
                    row.getString(1),
                    "",
                    PostgresType.parse(
                        row.getString(2).equals("money")
                            ? "money(" + dialect.moneyDigits() + ")"
                            : row.getString(2)))));
  }

  @Override
  public TableVersion version(Relation relation) {
    return new PostgresStorage(database).version(relation, shared);
  }

  @Override
  public Selection inPartitions(Selection rows, List<String> partitions) {
    return rows.and(
        Sql.of(
            "tableoid = ANY ("
                + PostgresText.literal("{" + String.join(",", partitions) + "}")
                + "::oid[])"));
  }

  @Override
  public boolean isChild(Relation relation) {
    return !names(
            "SELECT inhparent FROM pg_inherits JOIN pg_class child ON child.oid = inhrelid JOIN"
                + " pg_class parent ON parent.oid = inhparent WHERE inhrelid = ?::regclass AND"
                + " child.relnamespace = parent.relnamespace",
            relation.from())
        .isEmpty();
  }

  @Override
  public Sql infinite(List<SourceColumn> columns) {
    return columns.stream()
        .filter(column -> column.type().isDate() && !column.isAlwaysNull())
        .map(column -> Sql.of("NOT isfinite(" + column.sql() + ")"))
        .reduce(Sql::or)
        .orElse(Sql.FALSE);
  }

  @Override
  public boolean exists(Selection rows) {
    return !database.list(rows.select("1").then(" LIMIT 1"), row -> true).isEmpty();
  }

  @Override
  public Zone zone() {
    return database.one(
        Sql.of("SELECT current_setting('TimeZone'), extract(timezone FROM now())"),
        row ->
            ZoneId.getAvailableZoneIds().contains(row.getString(1))
                ? new Zone(ZoneId.of(row.getString(1)).normalized(), null, true)
                : new Zone(ZoneOffset.ofTotalSeconds(row.getInt(2)), row.getString(1), true));
  }

  @Override
  public long estimate(Selection rows) {
    Matcher found =
        ESTIMATE.matcher(
            database.one(Sql.of("EXPLAIN ").then(rows.select("1")), row -> row.getString(1)));
    return found.find() ? (long) Double.parseDouble(found.group(1)) : 0;
  }
}

package dev.ladle.extractor.mysql.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.mysql.types.MySqlType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.CatalogCache;
import dev.ladle.extractor.source.RowMapper;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks MySQL what its tables and queries hold. */
public final class MySqlMetadata implements SourceMetadata {
  static final long USUAL_COLUMN_BYTES = 16;

  // Most abbreviations stand for several zones, or for half of a year: CST, IST and even GMT.
  private static final Map<String, String> SURE_ZONES =
      Map.of(
          "UTC",
          "Z",
          "JST",
          "Asia/Tokyo",
          "KST",
          "Asia/Seoul",
          "HKT",
          "Asia/Hong_Kong",
          "WIB",
          "Asia/Jakarta",
          "SAST",
          "Africa/Johannesburg",
          "NZST",
          "Pacific/Auckland",
          "NZDT",
          "Pacific/Auckland");

  // These have the names that SHOW gives them.
  private static final String COLUMNS =
      "column_name AS Field, column_type AS Type, is_nullable AS `Null`, collation_name AS"
          + " Collation, column_comment AS Comment, extra AS Extra, column_default AS `Default`";
  private static final String INDEX_PARTS =
      "index_name AS Key_name, non_unique AS Non_unique, collation AS Collation, sub_part AS"
          + " Sub_part, column_name AS Column_name";

  private record IndexPart(String index, boolean unique, boolean sorted, @Nullable String column) {}

  private record Status(String engine, long rowBytes, String comment) {}

  private final JdbcPool database;
  private final InformationSchema catalog;
  private final TableVersions versions;
  private Optional<String> urlDatabase = Optional.empty();

  public MySqlMetadata(JdbcPool database) {
    this.database = database;
    this.catalog = new InformationSchema(database, new CatalogCache());
    this.versions = new TableVersions(catalog);
  }

  @Override
  public void expect(Collection<String> typed) {
    catalog.cache().expect(typed.size() > 1 ? urlDatabase().orElse("") : "", typed);
  }

  /** The server is asked only once, because a run over many tables needs it for each. */
  private synchronized Optional<String> urlDatabase() {
    if (urlDatabase.isEmpty()) {
      urlDatabase =
          database.one(Sql.of("SELECT DATABASE()"), row -> Optional.ofNullable(row.getString(1)));
    }
    return urlDatabase;
  }

  @Override
  public String currentDatabase() {
    return urlDatabase()
        .orElseThrow(
            () ->
                new UsageException(
                    "--connect names no database. End it with one, as in jdbc:mysql://host/shop."));
  }

  @Override
  public List<String> databases() {
    return database.list(Sql.of("SHOW DATABASES"), row -> row.getString(1));
  }

  @Override
  public List<String> tables(String schema) {
    return database.list(
        Sql.of("SHOW TABLES FROM " + MySqlSyntax.quote(schema)), row -> row.getString(1));
  }

  @Override
  public Name resolve(String typed) {
    String[] parts = typed.split("\\.", -1);
    // A table's own name can hold a dot too.
    return parts.length == 2 && !urlDatabase().map(this::tables).orElse(List.of()).contains(typed)
        ? new Name(parts[0], parts[1])
        : new Name(currentDatabase(), typed);
  }

  @Override
  public Relation table(String schema, String name) {
    String from = MySqlSyntax.quote(schema) + "." + MySqlSyntax.quote(name);
    // The catalog has no columns for a table that is spelled otherwise or is gone, or for a broken
    // view.
    List<SourceColumn> columns =
        catalog
            .shared(
                COLUMNS,
                "columns WHERE",
                "ORDER BY ordinal_position",
                schema,
                name,
                MySqlMetadata::column)
            .filter(found -> !found.isEmpty())
            .orElse(null);
    InformationSchema known =
        columns == null ? new InformationSchema(database, new CatalogCache()) : catalog;
    columns = columns == null ? columns(from) : columns;
    Status status =
        known
            .rows(
                "engine, avg_row_length, table_comment",
                "tables WHERE",
                schema,
                name,
                row ->
                    new Status(
                        requireNonNullElse(row.getString(1), ""),
                        row.getLong(2),
                        requireNonNullElse(row.getString(3), "")))
            .stream()
            .findFirst()
            .orElse(new Status("", 0, ""));
    boolean view = status.engine.isEmpty();
    // A table of one page reports that page as a row or two, and a new one reports nothing.
    long rowBytes = status.rowBytes > 0 ? status.rowBytes : USUAL_COLUMN_BYTES * columns.size();
    return new Relation(
        schema,
        name,
        from,
        columns,
        view ? List.of() : indexes(indexParts(known, schema, name, from), Relation.names(columns)),
        List.of(),
        view
            ? Relation.Kind.VIEW
            : status.engine.equalsIgnoreCase("InnoDB")
                ? Relation.Kind.TRANSACTIONAL_TABLE
                : Relation.Kind.TABLE,
        rowBytes,
        view ? "" : status.comment);
  }

  /** Returns every column that the account may see, the invisible ones too. */
  private List<SourceColumn> columns(String from) {
    return database.list(Sql.of("SHOW FULL COLUMNS FROM " + from), MySqlMetadata::column);
  }

  private static SourceColumn column(ResultSet row) throws SQLException {
    return new SourceColumn(
        row.getString("Field"),
        MySqlSyntax.quote(row.getString("Field")),
        MySqlType.parse(row.getString("Type")),
        row.getString("Null").equals("YES"),
        requireNonNullElse(row.getString("Collation"), ""),
        requireNonNullElse(row.getString("Comment"), ""),
        stamping(row));
  }

  private static SourceColumn.Stamping stamping(ResultSet column) throws SQLException {
    if (requireNonNullElse(column.getString("Extra"), "").matches("(?i).*on update.*")) {
      return SourceColumn.Stamping.ON_UPDATE;
    }
    return requireNonNullElse(column.getString("Default"), "")
            .matches("(?i)(current_timestamp|now\\(|curdate\\().*")
        ? SourceColumn.Stamping.ON_INSERT
        : SourceColumn.Stamping.NEVER;
  }

  /** Only SHOW gives the server's order, which decides the key where there is no primary one. */
  private List<IndexPart> indexParts(
      InformationSchema known, String schema, String name, String from) {
    RowMapper<IndexPart> part =
        row ->
            new IndexPart(
                row.getString("Key_name"),
                row.getInt("Non_unique") == 0,
                "A".equals(row.getString("Collation")) && row.getObject("Sub_part") == null,
                row.getString("Column_name"));
    return known
        .shared(
            INDEX_PARTS,
            "statistics WHERE",
            "ORDER BY index_name <> 'PRIMARY', non_unique, index_name, seq_in_index",
            schema,
            name,
            part)
        .filter(
            parts ->
                parts.isEmpty() || parts.get(0).index.equals("PRIMARY") || !parts.get(0).unique)
        .orElseGet(() -> database.list(Sql.of("SHOW INDEX FROM " + from), part));
  }

  private static List<Relation.Index> indexes(List<IndexPart> all, List<String> visible) {
    Map<String, List<IndexPart>> byName = new LinkedHashMap<>();
    all.forEach(part -> byName.computeIfAbsent(part.index, name -> new ArrayList<>()).add(part));
    List<Relation.Index> indexes = new ArrayList<>();
    byName.forEach(
        (name, parts) -> {
          List<String> plain =
              parts.stream()
                  .map(part -> requireNonNullElse(part.column, ""))
                  .takeWhile(visible::contains)
                  .toList();
          if (!plain.isEmpty()) {
            indexes.add(
                new Relation.Index(
                    name,
                    parts.get(0).unique && plain.size() == parts.size(),
                    parts.stream().allMatch(IndexPart::sorted),
                    plain));
          }
        });
    return indexes;
  }

  @Override
  public void checkUnchanged(Relation relation, List<SourceColumn> read) {
    if (relation.isTable()) {
      Map<String, SourceType> now =
          columns(relation.from()).stream()
              .collect(Collectors.toMap(SourceColumn::sql, SourceColumn::type));
      for (SourceColumn column : read) {
        if (relation.columns().stream().anyMatch(own -> own.sql().equals(column.sql()))
            && column.sql().startsWith("`")
            && !column.type().equals(now.get(column.sql()))) {
          throw new LadleException(
              "Column %s of %s was altered during the read, so nothing was published. Run again.",
              column.name(), relation.name());
        }
      }
    }
  }

  @Override
  public Relation query(String written) throws IOException {
    String from = "(" + Sql.withoutConditions(written) + "\n) AS q";
    return database.retrying(session -> QueryColumns.describe(session, from));
  }

  @Override
  public synchronized TableVersion version(Relation relation) {
    return versions.of(relation);
  }

  @Override
  public @Nullable Long lastWrite(Relation relation) {
    return versions.lastWrite(relation);
  }

  @Override
  public Zone zone() {
    return database.one(
        Sql.of(
            "SELECT @@session.time_zone, @@system_time_zone, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(),"
                + " NOW())"),
        row -> {
          boolean system = row.getString(1).equals("SYSTEM");
          String name = system ? row.getString(2) : row.getString(1);
          String sure = system ? SURE_ZONES.get(name) : name;
          if (sure != null
              && (sure.matches("Z|[-+].*") || ZoneId.getAvailableZoneIds().contains(sure))) {
            return new Zone(ZoneId.of(sure).normalized(), null, true);
          }
          ZoneOffset offset = ZoneOffset.ofTotalSeconds(row.getInt(3));
          return database
              .login()
              .declaredZone()
              .filter(zone -> zone.getRules().getOffset(Instant.now()).equals(offset))
              .map(zone -> new Zone(zone, null, true))
              .orElse(new Zone(offset, name, true));
        });
  }

  @Override
  public long count(Selection rows) {
    return database.one(rows.select("COUNT(*)"), row -> row.getLong(1));
  }

  @Override
  public long estimate(Selection rows) {
    // Only a table's plan gives an estimate.
    if (!rows.relation().isTable()) {
      return count(rows);
    }
    Sql explain = Sql.of("EXPLAIN FORMAT=TRADITIONAL ").then(rows.select("1"));
    return database.list(explain, row -> row.getLong("rows")).stream().reduce(0L, Math::max);
  }

  @Override
  public double sampleMaximum(Relation relation, SourceColumn column) {
    Sql sample = Selection.all(relation).select(column.sql() + " AS stamp").then(" LIMIT 1000");
    return database.one(
        Sql.of("SELECT COALESCE(MAX(stamp), 0) FROM ").then(sample.inBrackets()).then(" AS sample"),
        row -> row.getDouble(1));
  }

  @Override
  public SourceColumn constant(String name, String value) {
    String hex = HexFormat.of().formatHex(value.getBytes(UTF_8));
    return MySqlSyntax.computed(name, "CONVERT(X'" + hex + "' USING utf8mb4)", "varchar(512)");
  }

  @Override
  public SourceColumn nullColumn(String name) {
    return MySqlSyntax.computed(name, "NULL", "varchar(1)");
  }

  @Override
  public SourceColumn expression(Relation relation, String name, String written)
      throws IOException {
    String sql = "(" + written + "\n)";
    return query("SELECT " + sql + " AS value FROM " + relation.from())
        .columns()
        .get(0)
        .selectedAs(name, sql);
  }

  @Override
  public SourceColumn integerColumn(String name) {
    return MySqlSyntax.computed(name, "0", "bigint");
  }

  @Override
  public SourceColumn dateOf(SourceColumn column) {
    return MySqlSyntax.computed(column.name(), "DATE(" + column.sql() + ")", "date");
  }

  @Override
  public Selection inPartitions(Selection rows, List<String> partitions) {
    return partitions.contains("")
        ? rows
        : new Selection(
            rows.relation()
                .readFrom(
                    rows.relation().from()
                        + partitions.stream()
                            .map(MySqlSyntax::quote)
                            .collect(joining(", ", " PARTITION (", ")"))),
            rows.condition());
  }

  @Override
  public boolean exists(Selection rows) {
    return !database.list(rows.select("1").then(" LIMIT 1"), row -> true).isEmpty();
  }
}

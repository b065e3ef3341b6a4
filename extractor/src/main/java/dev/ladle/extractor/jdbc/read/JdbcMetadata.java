package dev.ladle.extractor.jdbc.read;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.RowMapper;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Asks a driver what its tables hold. A table's "database" is its schema, or its catalog where
 * there are no schemas.
 */
public final class JdbcMetadata extends StandardMetadata {
  /** Stands for the one set of tables of a database that has neither schemas nor catalogs. */
  private static final String ONLY = "main";

  private enum Level {
    SCHEMA,
    CATALOG,
    NONE
  }

  private record Listed(String name, String kind, String comment) {}

  private record Declared(boolean nullable, String comment, String fallback, boolean generated) {}

  private record IndexPart(String index, boolean unique, int position, @Nullable String column) {}

  private interface Question {
    ResultSet ask(DatabaseMetaData driver, @Nullable String catalog, @Nullable String schema)
        throws SQLException;
  }

  private final Level level;
  private final boolean transactional;
  private final ServerClock clock;

  public JdbcMetadata(JdbcPool database, ServerClock clock, Reporter reporter) {
    super(database, reporter);
    this.clock = clock;
    level =
        ofConnection(
            connection ->
                connection.getMetaData().supportsSchemasInDataManipulation()
                    ? Level.SCHEMA
                    : connection.getMetaData().supportsCatalogsInDataManipulation()
                        ? Level.CATALOG
                        : Level.NONE);
    transactional = ofConnection(connection -> connection.getMetaData().supportsTransactions());
  }

  private <T> T ofConnection(JdbcSession.Work<T> work) {
    return database.ask(session -> session.use(work));
  }

  /** Drivers take names as patterns, so {@code mapper} must pass over the rows of other tables. */
  private <T> List<T> rows(String where, Question question, RowMapper<Optional<T>> mapper) {
    return ofConnection(
        connection -> {
          List<T> found = new ArrayList<>();
          try (ResultSet row =
              question.ask(
                  connection.getMetaData(),
                  level == Level.CATALOG ? where : connection.getCatalog(),
                  level == Level.SCHEMA ? where : null)) {
            while (row.next()) {
              mapper.map(row).ifPresent(found::add);
            }
          }
          return found;
        });
  }

  private boolean isIn(ResultSet row, String where) throws SQLException {
    return level != Level.SCHEMA || where.equals(row.getString(2));
  }

  @Override
  public String currentDatabase() {
    String asked = database.login().connector().schema();
    if (asked != null) {
      return spelling(asked, places())
          .orElseThrow(
              () ->
                  new LadleException(
                      "%s has no schema %s. Choose from: %s.",
                      database.login().product(),
                      Words.quoted(asked),
                      String.join(", ", places())));
    }
    return level == Level.NONE
        ? ONLY
        : ofConnection(
                connection ->
                    Optional.ofNullable(
                        level == Level.CATALOG
                            ? connection.getCatalog()
                            : database.login().scheme().equals("jtds")
                                ? "dbo"
                                : connection.getSchema()))
            .orElseThrow(
                () ->
                    new UsageException(
                        "The connection has no current schema. Name one with --source-schema."));
  }

  /** Returns the schemas or catalogs that can hold tables. */
  private List<String> places() {
    return level == Level.NONE
        ? List.of(ONLY)
        : rows(
            ONLY,
            (driver, catalog, schema) ->
                level == Level.SCHEMA ? driver.getSchemas() : driver.getCatalogs(),
            row -> Optional.of(row.getString(1)));
  }

  @Override
  public List<String> databases() {
    List<String> catalogs =
        rows(
            ONLY,
            (driver, catalog, schema) -> driver.getCatalogs(),
            row -> Optional.ofNullable(row.getString(1)));
    return catalogs.isEmpty() ? places() : catalogs;
  }

  @Override
  public List<String> databasesMatching(Predicate<String> pattern) {
    return places().stream().filter(pattern).toList();
  }

  private List<Listed> listed(String where, String pattern) {
    return rows(
            where,
            (driver, catalog, schema) -> driver.getTables(catalog, schema, pattern, null),
            row ->
                isIn(row, where)
                    ? Optional.of(
                        new Listed(
                            row.getString("TABLE_NAME"),
                            row.getString("TABLE_TYPE"),
                            requireNonNullElse(row.getString("REMARKS"), "")))
                    : Optional.<Listed>empty())
        .stream()
        .filter(table -> table.kind.matches("(?i).*(TABLE|VIEW|SYNONYM|ALIAS)"))
        .toList();
  }

  @Override
  public List<String> tables(String where) {
    return listed(where, "%").stream()
        .filter(table -> table.kind.matches("(?i)(BASE |PARTITIONED )?TABLE"))
        .map(Listed::name)
        .sorted()
        .toList();
  }

  private Optional<String> find(String where, String typed) {
    return spelling(typed, listed(where, "%").stream().map(Listed::name).toList());
  }

  @Override
  public Name resolve(String typed) {
    String current = currentDatabase();
    Optional<String> own = find(current, typed);
    String[] parts = typed.split("\\.", 2);
    // A table's own name can hold a dot too.

    if (own.isPresent() || parts.length == 1 || level == Level.NONE) {
      return new Name(current, own.orElse(typed));
    }
    String where = spelling(parts[0], places()).orElse(parts[0]);
    return new Name(where, find(where, parts[1]).orElse(parts[1]));
  }

  /** Returns the quoted name of a table or a procedure. */
  public String qualified(String where, String name) {
    return (level == Level.NONE ? "" : database.quote(where) + ".") + database.quote(name);
  }

  private static String pattern(String name) {
    return name.replaceAll("[\\\\\\[]", "_");
  }

  @Override
  public Relation table(String where, String name) {
    Listed listed =
        listed(where, pattern(name)).stream()
            .filter(table -> table.name.equals(name))
            .findFirst()
            .orElseThrow(() -> noSuchTable(where, name));
    String from = qualified(where, name) + database.dialect().tableSuffix();
    Map<String, Declared> declared = declared(where, name);
    List<SourceColumn> columns =
        describe(from).stream()
            .map(
                column -> {
                  Declared own =
                      declared.getOrDefault(column.name(), new Declared(true, "", "", false));
                  return new SourceColumn(
                      column.name(),
                      column.sql(),
                      column.type(),
                      own.nullable,
                      column.collation(),
                      own.comment,
                      own.fallback.matches(
                              "(?i)\\W*(current_(timestamp|date)|localtimestamp|sys(date|timestamp|datetime)|getdate|now)\\b.*")
                          ? SourceColumn.Stamping.ON_INSERT
                          : SourceColumn.Stamping.NEVER);
                })
            .toList();
    boolean table = listed.kind.matches("(?i).*TABLE");

    return new Relation(
            where,
            name,
            from,
            columns,
            table ? indexes(where, name, Relation.names(columns)) : List.of(),
            List.of(),
            !table
                ? Relation.Kind.VIEW
                : transactional ? Relation.Kind.TRANSACTIONAL_TABLE : Relation.Kind.TABLE,
            rowBytes(columns),
            listed.comment)
        .requireDistinctColumns();
  }

  // The fields are read in their order, which Oracle's driver requires.

  private Map<String, Declared> declared(String where, String table) {
    Map<String, Declared> columns = new HashMap<>();
    rows(
            where,
            (driver, catalog, schema) -> driver.getColumns(catalog, schema, pattern(table), "%"),
            row ->
                isIn(row, where) && table.equals(row.getString("TABLE_NAME"))
                    ? Optional.of(
                        Map.entry(
                            row.getString("COLUMN_NAME"),
                            new Declared(
                                row.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls,
                                requireNonNullElse(row.getString("REMARKS"), ""),
                                requireNonNullElse(row.getString("COLUMN_DEF"), ""),
                                isGenerated(row))))
                    : Optional.<Map.Entry<String, Declared>>empty())
        .forEach(column -> columns.put(column.getKey(), column.getValue()));
    return columns;
  }

  // Older drivers lack these two fields, and some count an identity column as generated.

  private static boolean isGenerated(ResultSet column) throws SQLException {
    return column.getMetaData().getColumnCount() >= 24
        && column.getMetaData().getColumnLabel(24).equalsIgnoreCase("IS_GENERATEDCOLUMN")
        && !"YES".equals(column.getString(23))
        && "YES".equals(column.getString(24));
  }

  private List<Relation.Index> indexes(String where, String table, List<String> columns) {
    List<IndexPart> parts =
        new ArrayList<>(
            rows(
                where,
                (driver, catalog, schema) -> driver.getPrimaryKeys(catalog, schema, table),
                row ->
                    Optional.of(
                        new IndexPart(
                            "PRIMARY",
                            true,
                            row.getInt("KEY_SEQ"),
                            row.getString("COLUMN_NAME")))));
    parts.addAll(
        rows(
            where,
            (driver, catalog, schema) -> driver.getIndexInfo(catalog, schema, table, false, true),
            row ->
                row.getString("INDEX_NAME") == null || row.getString("FILTER_CONDITION") != null
                    ? Optional.<IndexPart>empty()
                    : Optional.of(
                        new IndexPart(
                            "index " + row.getString("INDEX_NAME"),
                            !row.getBoolean("NON_UNIQUE"),
                            row.getInt("ORDINAL_POSITION"),
                            row.getString("COLUMN_NAME")))));
    List<Relation.Index> indexes = new ArrayList<>();
    parts.stream()
        .sorted(Comparator.comparing(IndexPart::position))
        .collect(Collectors.groupingBy(IndexPart::index, TreeMap::new, Collectors.toList()))
        .forEach(
            (name, own) -> {
              List<String> plain =
                  own.stream()
                      .map(part -> requireNonNullElse(part.column, ""))
                      .takeWhile(columns::contains)
                      .toList();
              if (!plain.isEmpty()) {
                indexes.add(
                    new Relation.Index(
                        name, own.get(0).unique && plain.size() == own.size(), true, plain));
              }
            });
    return indexes;
  }

  @Override
  protected boolean ignoresCase(ResultSetMetaData result, int column) throws SQLException {
    return !result.isCaseSensitive(column)
        && Set.of(Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR)
            .contains(result.getColumnType(column));
  }

  /** Describes the table or the procedure that an export writes to. */
  public ExportTarget target(ExportMode mode) {
    if (!(mode instanceof ExportMode.Call)) {
      Relation table = table(mode.name());
      return new ExportTarget(
          table,
          declared(table.database(), table.name()).entrySet().stream()
              .filter(column -> column.getValue().generated)
              .map(Map.Entry::getKey)
              .toList(),
          null);
    }
    String where = currentDatabase();
    String name =
        spelling(
                mode.name(),
                rows(
                    where,
                    (driver, catalog, schema) -> driver.getProcedures(catalog, schema, "%"),
                    row -> Optional.of(row.getString("PROCEDURE_NAME").replaceFirst(";\\d+$", ""))))
            .orElse(mode.name());
    List<SourceColumn> parameters =
        rows(
            where,
            (driver, catalog, schema) -> driver.getProcedureColumns(catalog, schema, name, "%"),
            row ->
                row.getString("PROCEDURE_NAME").replaceFirst(";\\d+$", "").equals(name)
                        && row.getInt("COLUMN_TYPE") == DatabaseMetaData.procedureColumnIn
                    ? Optional.of(
                        SourceColumn.computed(
                            row.getString("COLUMN_NAME"),
                            "",
                            JdbcType.of(
                                row.getInt("DATA_TYPE"),
                                row.getString("TYPE_NAME"),
                                row.getInt("PRECISION"),
                                row.getInt("SCALE"),
                                true)))
                    : Optional.<SourceColumn>empty());
    return ExportTarget.procedure(where, name, qualified(where, name), parameters);
  }

  @Override
  public TableVersion version(Relation relation) {
    return new TableVersion("jdbc", null, null, null, Map.of(), null, null);
  }

  @Override
  public Zone zone() {
    return clock.zone();
  }

  @Override
  public long estimate(Selection rows) {
    return count(rows);
  }
}

package dev.ladle.extractor.jdbc.read;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceMetadata;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The questions about tables and queries that standard SQL answers. */
public abstract class StandardMetadata implements SourceMetadata {
  protected static final long USUAL_COLUMN_BYTES = 16;
  private static final int SAMPLE_ROWS = 1000;
  protected final JdbcPool database;
  private final Reporter reporter;

  protected StandardMetadata(JdbcPool database, Reporter reporter) {
    this.database = database;
    this.reporter = reporter;
  }

  /**
   * Returns the name among {@code names} that a user means: the one typed, or else what the
   * database makes of it without quotes.
   */
  protected static Optional<String> spelling(String typed, Collection<String> names) {
    String bare = typed.replaceFirst("^\"(.*)\"$|^\\[(.*)]$", "$1$2");
    return Stream.of(typed, bare, typed.toUpperCase(Locale.ROOT), typed.toLowerCase(Locale.ROOT))
        .filter(names::contains)
        .findFirst()
        .or(
            () ->
                Optional.of(names.stream().filter(typed::equalsIgnoreCase).toList())
                    .filter(alike -> alike.size() == 1)
                    .map(alike -> alike.get(0)));
  }

  protected final LadleException noSuchTable(String where, String name) {
    return new LadleException(
            "%s has no table or view %s in %s. A table of another schema is SCHEMA.TABLE.",
            database.login().product(), Words.quoted(name), where)
        .as(Problem.NO_SUCH_TABLE);
  }

  /** Describes the columns of what can follow FROM, from an empty result. */
  protected final List<SourceColumn> describe(String from) {
    return database.ask(
        session -> {
          List<SourceColumn> columns = new ArrayList<>();
          session.stream(
              Sql.of("SELECT * FROM " + from + " WHERE 1 = 0"),
              1,
              rows -> {
                ResultSetMetaData result = rows.getMetaData();
                for (int i = 1; i <= result.getColumnCount(); i++) {
                  String name = result.getColumnLabel(i);
                  SourceType type = database.dialect().type(result, i);
                  columns.add(
                      SourceColumn.computed(name, database.quote(name), type)
                          .withCollation(
                              type.holdsCharacters() && ignoresCase(result, i)
                                  ? "case-insensitive"
                                  : ""));
                }
              });
          return columns;
        });
  }

  protected abstract boolean ignoresCase(ResultSetMetaData result, int column) throws SQLException;

  @Override
  public final Relation query(String written) {
    if (database.login().connector().schema() != null) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "As in Sqoop, the schema does not apply to a query. Write it before each table's name"
              + " there.");
    }
    return derived(Sql.withoutConditions(written));
  }

  private Relation derived(String query) {
    String from = "(" + query + "\n) q";
    List<SourceColumn> columns = describe(from);
    return new Relation(
            "",
            "the query",
            from,
            columns,
            List.of(),
            List.of(),
            Relation.Kind.VIEW,
            rowBytes(columns),
            "")
        .requireDistinctColumns();
  }

  protected static long rowBytes(List<SourceColumn> columns) {
    return Math.max(1, USUAL_COLUMN_BYTES * columns.size());
  }

  @Override
  public final void checkUnchanged(Relation relation, List<SourceColumn> read) {
    if (relation.isQuery()) {
      return;
    }
    Map<String, SourceType> now =
        table(relation.database(), relation.name()).columns().stream()
            .collect(toMap(SourceColumn::sql, SourceColumn::type));
    for (SourceColumn column : read) {
      if (!now.getOrDefault(column.sql(), column.type()).equals(column.type())) {
        throw new LadleException(
            "Column %s of %s was altered during the read, so nothing was published. Run again.",
            column.name(), relation.name());
      }
    }
  }

  @Override
  public final @Nullable Long lastWrite(Relation relation) {
    return null;
  }

  @Override
  public final long count(Selection rows) {
    return database.one(rows.select("COUNT(*)"), row -> row.getLong(1));
  }

  @Override
  public final double sampleMaximum(Relation relation, SourceColumn column) {
    return database
        .ask(
            session ->
                session.list(
                    Selection.all(relation).select(column.sql()),
                    SAMPLE_ROWS,
                    row -> row.getDouble(1)))
        .stream()
        .reduce(0.0, Math::max);
  }

  @Override
  public final SourceColumn constant(String name, String value) {
    return SourceColumn.computed(
        name, database.dialect().constant(value), database.dialect().type("varchar"));
  }

  @Override
  public final SourceColumn nullColumn(String name) {
    return constant(name, "").asNull();
  }

  @Override
  public final SourceColumn expression(Relation relation, String name, String written) {
    String sql = "(" + written + "\n)";
    return derived("SELECT " + sql + " AS computed FROM " + relation.from())
        .columns()
        .get(0)
        .selectedAs(name, sql);
  }

  @Override
  public final SourceColumn integerColumn(String name) {
    return SourceColumn.computed(name, "0", database.dialect().type("bigint"));
  }

  @Override
  public final SourceColumn dateOf(SourceColumn column) {
    return SourceColumn.computed(
        column.name(), database.dialect().dateOf(column.sql()), database.dialect().type("date"));
  }
}

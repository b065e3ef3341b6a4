package dev.ladle.extractor.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.connection.Errors;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** PostgreSQL's SQL, settings and failures. */
final class PostgresDialect extends Dialect {
  static final String BEGIN_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";

  /** Names the connections that never write, whose transactions hold back no watermark. */
  static final String READER = "ladle reader";

  // The server or the account may have set each of these so that reads are cut short, rows are
  // hidden, or text differs between runs. Older servers lack some. Behind a pooler, other clients
  // get the same session next, so none outlasts its transaction.
  private static final String SETTINGS =
      """
      SELECT string_agg(format('SET LOCAL %%I = %%L', name, wanted), '; ') FROM pg_settings JOIN (VALUES
        ('row_security', 'off'), ('statement_timeout', '0'), ('transaction_timeout', '0'),
        ('idle_in_transaction_session_timeout', '0'), ('IntervalStyle', 'postgres'),
        ('extra_float_digits', '3'), ('bytea_output', 'hex'), ('jit', 'off'),
        ('max_parallel_workers_per_gather', '0'), ('application_name', '%s')
      ) AS ladle (name, wanted) USING (name)\
      """
          .formatted(READER);
  // The driver replaces the server's zone with this machine's, so it is looked up where it was set.

  private static final String ZONE_OF_ACCOUNT =
      """
      SELECT substr(setting, 10) FROM pg_db_role_setting, unnest(setconfig) AS setting
      WHERE setting ILIKE 'timezone=%'
        AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
      ORDER BY setrole = 0, setdatabase = 0 LIMIT 1\
      """;
  private static final String ZONE_IN_FILE =
      "SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' AND applied ORDER BY"
          + " seqno DESC LIMIT 1";
  private volatile @Nullable String zone;
  private volatile int moneyDigits;
  private volatile String settings = "";

  @Override
  public String driver() {
    return org.postgresql.Driver.class.getName();
  }

  @Override
  public Map<String, String> driverDefaults() {
    return Map.of(
        "connectTimeout",
        "20",
        "loginTimeout",
        "60",
        "socketTimeout",
        "1800",
        "tcpKeepAlive",
        "true",
        "ApplicationName",
        READER,
        "prepareThreshold",
        "0");
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (zone == null) {
        settings = requireNonNull(first(statement, SETTINGS));
        moneyDigits =
            Integer.parseInt(
                requireNonNull(
                    first(statement, "SELECT scale(CAST(CAST(0 AS money) AS numeric))")));
        boolean maySeeFiles =
            "t"
                .equals(
                    first(
                        statement,
                        "SELECT has_table_privilege('pg_file_settings', 'SELECT') AND"
                            + " has_function_privilege('pg_show_all_file_settings()', 'EXECUTE')"));
        zone =
            first(
                statement,
                "SELECT COALESCE(("
                    + ZONE_OF_ACCOUNT
                    + "), "
                    + (maySeeFiles ? "(" + ZONE_IN_FILE + "), " : "")
                    + "current_setting('log_timezone'))");
      }
    }
  }

  @Override
  public Optional<String> beginning() {
    return Optional.of(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; "
            + settings
            + "; SET LOCAL TIME ZONE "
            + PostgresText.literal(requireNonNull(zone)));
  }

  /** Returns the same settings for a connection that is used for nothing else. */
  String sessionSettings() {
    return settings.replace("SET LOCAL", "SET")
        + "; SET TIME ZONE "
        + PostgresText.literal(requireNonNull(zone));
  }

  private static @Nullable String first(Statement statement, String query) throws SQLException {
    try (ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getString(1);
    }
  }

  int moneyDigits() {
    return moneyDigits;
  }

  @Override
  protected void cancel(Connection connection) throws SQLException {
    connection.unwrap(PGConnection.class).cancelQuery();
  }

  @Override
  public SourceType type(ResultSetMetaData result, int column) throws SQLException {
    return PostgresType.of(result, column, moneyDigits);
  }

  @Override
  public SourceType type(String name) {
    return PostgresType.parse(name.equals("varchar") ? "text" : name);
  }

  @Override
  public String constant(String text) {
    return "CAST(" + PostgresText.literal(text) + " AS text)";
  }

  // COPY takes no parameters, and a question mark is one of jsonb's operators.

  @Override
  public String placeholder(SourceType type) {
    return PostgresType.isMoney(type) ? asMoney(Sql.INLINE_MARK) : Sql.INLINE_MARK;
  }

  @Override
  public String writtenPlaceholder(SourceType type) {
    return PostgresType.isMoney(type) ? asMoney("?") : "?";
  }

  // Money's own text follows the server's locale, where a point may group thousands.

  private static String asMoney(String number) {
    return "CAST(CAST(" + number + " AS numeric) AS money)";
  }

  @Override
  public Sql inline(Sql statement) {
    String[] parts = statement.text().split(Sql.INLINE_MARK, -1);
    if (parts.length != statement.values().size() + 1) {
      throw new LadleException(
          "The SQL holds a NUL character, which PostgreSQL does not take. Remove it.");
    }
    StringBuilder text = new StringBuilder(parts[0]);
    for (int i = 1; i < parts.length; i++) {
      text.append(PostgresText.literal(statement.values().get(i - 1))).append(parts[i]);
    }
    return Sql.of(text.toString());
  }

  /** ON CONFLICT needs a unique index on just the key, and none there that is DEFERRABLE. */
  @Override
  public Optional<Bound> upsert(Upsert parts) {
    Relation table = parts.table();
    List<Relation.Index> onKey =
        table.indexes().stream()
            .filter(
                index ->
                    index.columns().stream()
                        .map(PostgresText::quote)
                        .collect(toSet())
                        .equals(Set.copyOf(parts.key())))
            .toList();
    if (onKey.stream().noneMatch(Relation.Index::unique)
        || onKey.stream().anyMatch(Relation.Index::deferred)) {
      return Optional.empty();
    }
    return Optional.of(
        parts.inOrder(
            parts.insert()
                + " ON CONFLICT ("
                + String.join(", ", parts.key())
                + ") DO "
                + (parts.others().isEmpty()
                    ? "NOTHING"
                    : parts.others().stream()
                        .map(name -> name + " = EXCLUDED." + name)
                        .collect(joining(", ", "UPDATE SET ", "")))));
  }

  // COPY keeps the given values of an identity column too.

  @Override
  public String insertOptions() {
    return " OVERRIDING SYSTEM VALUE";
  }

  @Override
  public List<String> beforeWriting(Relation table) {
    return List.of("SET LOCAL application_name = 'ladle'; SET LOCAL row_security = on");
  }

  @Override
  // The statement may run outside a transaction. A pooler keeps these two settings apart for each
  // client.
  public List<String> beforeUsersStatement() {
    return List.of(
        "SET application_name = 'ladle'; SET TIME ZONE "
            + PostgresText.literal(requireNonNull(zone)));
  }

  @Override
  public Errors errors() {
    return new PostgresErrors();
  }
}

package dev.ladle.extractor.mysql.connection;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariConfig;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.connection.Errors;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.WeakHashMap;

/** MySQL's settings, statements and failures, for one server. */
public final class MySqlDialect extends Dialect {
  // The server, the account or the URL may have set each of these so that reads are cut short or
  // stopped, text is padded or garbled, or the cut points of text keys are out of order.
  private static final String SESSION_SETTINGS =
      "SET SESSION sql_select_limit = 18446744073709551615, sql_big_selects = 1, max_sort_length ="
          + " 8192, sql_auto_is_null = 0, sql_buffer_result = 0, net_write_timeout = 3600,"
          + " character_set_client = utf8mb4, character_set_results = utf8mb4, collation_connection"
          + " = IF(@@character_set_connection = 'utf8mb4', @@collation_connection,"
          + " 'utf8mb4_general_ci'), sql_mode = "
          + sqlModeWithout("PAD_CHAR_TO_FULL_LENGTH", "EMPTY_STRING_IS_NULL")
          + " /*!50708 , max_execution_time = 0 */ /*M!100101 , max_statement_time = 0 */ /*!80003"
          + " , information_schema_stats_expiry = 0 */";
  private static final int KILL_MILLIS = 2000;
  private static final int CHECK_MILLIS = 10_000;

  private final MySqlLogin login;
  // A connection that has failed no longer tells its id.
  private final Map<Connection, Long> ids = Collections.synchronizedMap(new WeakHashMap<>());

  private MySqlDialect(MySqlLogin login) {
    this.login = login;
  }

  /** Of several hosts, the first that answers serves the whole run. */
  public static JdbcPool connect(MySqlLogin given, int maxConnections, Reporter reporter) {
    for (Iterator<MySqlLogin> hosts = given.hosts().iterator(); ; ) {
      MySqlLogin host = hosts.next();
      try {
        return new JdbcPool(host, new MySqlDialect(host), maxConnections, reporter);
      } catch (JdbcException e) {
        if (!e.isConnectionLost() || !hosts.hasNext()) {
          throw e;
        }
        reporter.warning(Warning.RETRY, "Trying the next host of --connect. " + e.getMessage());
      }
    }
  }

  /** Returns an SQL expression for the session's modes without these. */
  public static String sqlModeWithout(String... modes) {
    String others = "CONCAT(',', @@sql_mode, ',')";
    for (String mode : modes) {
      others = "REPLACE(" + others + ", '," + mode + ",', ',')";
    }
    return "TRIM(BOTH ',' FROM " + others + ")";
  }

  /** Returns a statement whose values and rows travel in the binary protocol. */
  public static PreparedStatement onServer(Connection connection, String statement)
      throws SQLException {
    return connection.unwrap(JdbcConnection.class).serverPrepareStatement(statement);
  }

  @Override
  public String driver() {
    return com.mysql.cj.jdbc.Driver.class.getName();
  }

  @Override
  public Errors errors() {
    return new MySqlErrors();
  }

  // Each statement is its own transaction, so that none holds off an ALTER for longer than it runs.
  @Override
  public void configure(HikariConfig pool) {
    pool.setConnectionInitSql(SESSION_SETTINGS);
    pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    ids.put(connection, connection.unwrap(JdbcConnection.class).getId());
  }

  @Override
  public String quote(String name, String mark) {
    return super.quote(name, "`");
  }

  // Not every SHOW can be prepared.
  @Override
  public Statement statement(Connection connection, Sql query, boolean streamed)
      throws SQLException {
    return streamed || !query.values().isEmpty()
        ? onServer(connection, query.text())
        : connection.createStatement();
  }

  @Override
  public int fetchSize(int rows, boolean streamed) {
    return streamed ? Integer.MIN_VALUE : 0;
  }

  // If every column is in the key, setting the key to itself ignores the duplicate.
  @Override
  public Optional<Bound> upsert(Upsert parts) {
    return Optional.of(
        parts.inOrder(
            parts.insert()
                + (parts.others().isEmpty() ? parts.columns() : parts.others())
                    .stream()
                        .map(name -> name + " = VALUES(" + name + ")")
                        .collect(joining(", ", " ON DUPLICATE KEY UPDATE ", ""))));
  }

  @Override
  public List<String> beforeWriting(Relation table) {
    return List.of("START TRANSACTION");
  }

  /**
   * The server notices a closed socket only when it has a row to send. The pool may have no
   * connection to spare for telling it.
   */
  @Override
  public void abort(List<JdbcSession> sessions) {
    kill(sessions.stream().filter(JdbcSession::disconnect).map(this::idOf).toList());
  }

  private long idOf(JdbcSession session) {
    return requireNonNull(ids.get(session.connection()));
  }

  private synchronized void kill(List<Long> connections) {
    if (connections.isEmpty()) {
      return;
    }
    try (Connection other = connectOutsidePool(KILL_MILLIS);
        Statement kill = other.createStatement()) {
      for (long id : connections) {
        kill.addBatch("KILL QUERY " + id);
      }
      kill.executeBatch();
    } catch (SQLException alreadyOver) {
      // The statement has ended, or the server cannot be reached to end it.
    }
  }

  /** True if the server is at work on the statement for which this thread waits. */
  static boolean worksForThisThread() {
    return JdbcSession.ofThisThread()
        .anyMatch(
            session ->
                session.dialect() instanceof MySqlDialect server
                    && server.worksFor(server.idOf(session)));
  }

  /**
   * Returns false if the server does not answer, or believes that it has already answered that
   * connection.
   */
  private synchronized boolean worksFor(long connectionId) {
    try (Connection other = connectOutsidePool(Math.min(CHECK_MILLIS, login.connectMillis()));
        Statement statement = other.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT CONNECTION_ID(), COUNT(*) FROM information_schema.processlist WHERE id = "
                    + connectionId
                    + " AND command <> 'Sleep' AND COALESCE(state, '') NOT IN ('Sending to client',"
                    + " 'Writing to net')")) {
      row.next();
      // A proxy gives out ids of its own, under which the server knows no connection.
      return row.getLong(2) > 0 || row.getLong(1) != other.unwrap(JdbcConnection.class).getId();
    } catch (SQLException e) {
      return !errors().isConnectionLost(e);
    }
  }

  private Connection connectOutsidePool(long timeoutMillis) throws SQLException {
    Properties impatient = login.driverProperties(Map.of());
    impatient.remove("socketFactory", WatchedSocketFactory.class.getName());
    impatient.put("connectTimeout", Long.toString(timeoutMillis));
    impatient.put("socketTimeout", Long.toString(timeoutMillis));
    return DriverManager.getConnection(login.url(), impatient);
  }
}

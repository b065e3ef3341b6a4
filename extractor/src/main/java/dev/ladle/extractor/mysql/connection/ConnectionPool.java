package dev.ladle.extractor.mysql.connection;

import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariConfig;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.PooledConnections;
import dev.ladle.extractor.source.Retries;
import dev.ladle.extractor.source.RowMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.Properties;

/** A pool of connections to one server. */
public final class ConnectionPool implements AutoCloseable {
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

  private final String address;
  private final MySqlLogin login;
  private final Reporter reporter;
  private final PooledConnections pool;
  private final int maxConnections;

  /**
   * Connects at once, so that a wrong login fails before anything else is touched. Of several
   * hosts, the first that answers serves the whole run.
   */
  public ConnectionPool(MySqlLogin given, int maxConnections, Reporter reporter) {
    this.address = given.address();
    this.maxConnections = maxConnections;
    this.reporter = reporter;

    Iterator<MySqlLogin> hosts = given.hosts().iterator();
    MySqlLogin host;
    PooledConnections connected = null;
    do {
      host = hosts.next();
      try {
        connected = connect(host, maxConnections);
      } catch (MySqlException e) {
        if (!e.isConnectionLost() || !hosts.hasNext()) {
          throw e;
        }
        reporter.warning(Warning.RETRY, "Trying the next host of --connect. " + e.getMessage());
      }
    } while (connected == null);
    this.login = host;
    this.pool = connected;
  }

  /** Returns an SQL expression for the session's modes without these. */
  public static String sqlModeWithout(String... modes) {
    String others = "CONCAT(',', @@sql_mode, ',')";
    for (String mode : modes) {
      others = "REPLACE(" + others + ", '," + mode + ",', ',')";
    }
    return "TRIM(BOTH ',' FROM " + others + ")";
  }

  private static PooledConnections connect(MySqlLogin login, int maxConnections) {
    HikariConfig config = new HikariConfig();

    config.setDriverClassName("com.mysql.cj.jdbc.Driver");
    config.setJdbcUrl(login.url());
    config.setDataSourceProperties(login.driverProperties());

    config.setConnectionTimeout(login.connectMillis());
    config.setConnectionInitSql(SESSION_SETTINGS);
    config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
    return new PooledConnections(
        config, maxConnections, failure -> MySqlException.of(failure, login));
  }

  /** Returns the first host of the URL, which names the server whichever host answered. */
  public String address() {
    return address;
  }

  /** Returns the login for the host that answered. */
  public MySqlLogin login() {
    return login;
  }

  public int maxConnections() {
    return maxConnections;
  }

  /** Borrows a connection until the session is closed. Hold no other while waiting for it. */
  public Session session() {
    return sessions(1).get(0);
  }

  /** Borrows several at once, so that two callers cannot each hold half of what they need. */
  public List<Session> sessions(int count) {
    return pool.borrow(count, pooled -> new Session(this, pooled));
  }

  void takeBack(Connection pooled, boolean reusable) {
    pool.takeBack(pooled, reusable);
  }

  /**
   * Ends statements whose sockets are closed: the server notices that only when it has a row to
   * send. One connection at a time does this, outside the pool, which may have none to spare.
   */
  synchronized void kill(List<Long> connectionIds) {
    try (Connection other = connectOutsidePool(KILL_MILLIS);
        Statement kill = other.createStatement()) {
      for (long id : connectionIds) {
        kill.addBatch("KILL QUERY " + id);
      }
      kill.executeBatch();
    } catch (SQLException alreadyOver) {
      // The statement has ended, or the server cannot be reached to end it.
    }
  }

  /**
   * Returns false if the server does not answer, or believes that it has already answered that
   * connection.
   */
  synchronized boolean isWorkingFor(long connectionId) {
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
      return !MySqlException.of(e, login).isConnectionLost();
    }
  }

  private Connection connectOutsidePool(long timeoutMillis) throws SQLException {
    Properties impatient = login.driverProperties();
    impatient.remove("socketFactory", WatchedSocketFactory.class.getName());
    impatient.put("connectTimeout", Long.toString(timeoutMillis));
    impatient.put("socketTimeout", Long.toString(timeoutMillis));
    return DriverManager.getConnection(login.url(), impatient);
  }

  /** Closes the connections that are not in use, before readers elsewhere open their own. */
  public void releaseIdle() {
    pool.releaseIdle();
  }

  /** Runs work that is safe to repeat, again on a new connection if the last one was lost. */
  public <R> R retrying(Tasks.Work<Session, R> work) throws IOException {
    return retrying(reporter, work);
  }

  public <R> R retrying(Reporter ofWork, Tasks.Work<Session, R> work) throws IOException {
    return Retries.run(
        ofWork,
        () -> {
          try (Session session = session()) {
            return work.run(session);
          }
        });
  }

  /** Returns every row of a small result. */
  public <T> List<T> list(Sql query, RowMapper<T> mapper) {
    try {
      return retrying(session -> session.list(query, mapper));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the only row of a result. */
  public <T> T one(Sql query, RowMapper<T> mapper) {
    return list(query, mapper).get(0);
  }

  @Override
  public void close() {
    pool.close();
  }
}

package dev.ladle.mysql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Semaphore;

/** A pool of connections to one server. */
public final class Database implements AutoCloseable {
  // A server-wide sql_select_limit would cut every read short, and a short max_sort_length would
  // misorder the cut points of text keys.
  private static final String SESSION_SETTINGS =
      "SET SESSION sql_select_limit = 18446744073709551615, max_sort_length = 8192,"
          + " sql_auto_is_null = 0, net_write_timeout = 3600"
          + " /*!80003 , information_schema_stats_expiry = 0 */";

  private final Login login;
  private final HikariDataSource pool;
  // The pool would give up on a caller that waits while others read.
  private final Semaphore free;
  private final int maxConnections;

  /** Connects at once, so that a wrong login fails before anything else is touched. */
  public Database(Login login, int maxConnections) {
    this.login = login;
    this.maxConnections = maxConnections;
    this.free = new Semaphore(maxConnections, true);
    HikariConfig config = new HikariConfig();
    config.setPoolName("ladle");
    config.setDriverClassName("com.mysql.cj.jdbc.Driver");
    config.setJdbcUrl(login.url());
    config.setDataSourceProperties(login.driverProperties());
    config.setMaximumPoolSize(maxConnections);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(login.connectMillis());
    config.setConnectionInitSql(SESSION_SETTINGS);
    config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
    try {
      pool = new HikariDataSource(config);
    } catch (HikariPool.PoolInitializationException e) {
      throw MySqlException.of(
          e.getCause() instanceof SQLException cause ? cause : new SQLException(e), login);
    }
  }

  public Login login() {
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
    try {
      free.acquire(count);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped();
    }
    List<Session> sessions = new ArrayList<>();
    try {
      while (sessions.size() < count) {
        sessions.add(new Session(this, pool.getConnection()));
      }
      return sessions;
    } catch (SQLException e) {
      throw Thread.currentThread().isInterrupted() ? stopped() : MySqlException.of(e, login);
    } finally {
      if (sessions.size() < count) {
        free.release(count - sessions.size());
        sessions.forEach(Session::close);
      }
    }
  }

  private static UncheckedIOException stopped() {
    return new UncheckedIOException(new InterruptedIOException("The run was stopped."));
  }

  void takeBack(Connection pooled, boolean reusable) {
    try {
      if (reusable) {
        pooled.close();
      } else {
        pool.evictConnection(pooled);
      }
    } catch (SQLException e) {
      pool.evictConnection(pooled);
    } finally {
      free.release();
    }
  }

  /**
   * Ends statements whose sockets are closed: the server notices that only when it has a row to
   * send. One connection at a time does this, outside the pool, which may have none to spare.
   */
  synchronized void kill(List<Long> connectionIds) {
    Properties impatient = login.driverProperties();
    impatient.put("connectTimeout", "2000");
    impatient.put("socketTimeout", "2000");
    try (Connection other = DriverManager.getConnection(login.url(), impatient);
        Statement kill = other.createStatement()) {
      for (long id : connectionIds) {
        kill.addBatch("KILL QUERY " + id);
      }
      kill.executeBatch();
    } catch (SQLException alreadyOver) {
      // The statement has ended, or the server cannot be reached to end it.
    }
  }

  /** Closes the connections that are not in use, before readers elsewhere open their own. */
  public void releaseIdle() {
    pool.getHikariPoolMXBean().softEvictConnections();
  }

  /** Every row of a small result. */
  public <T> List<T> list(Sql query, Session.RowMapper<T> mapper) {
    try (Session session = session()) {
      return session.list(query, mapper);
    }
  }

  /** The only row of a result. */
  public <T> T one(Sql query, Session.RowMapper<T> mapper) {
    return list(query, mapper).get(0);
  }

  @Override
  public void close() {
    pool.close();
  }
}

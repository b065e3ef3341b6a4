package dev.ladle.extractor.jdbc.connection;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.jdbc.types.JdbcValues;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.PooledConnections;
import dev.ladle.extractor.source.Retries;
import dev.ladle.extractor.source.RowMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.LongAccumulator;

/** A pool of connections to one server, through any driver. */
public final class JdbcPool implements AutoCloseable {

  private final DriverLogin login;
  private final Dialect dialect;
  private final Reporter reporter;
  private final PooledConnections pool;
  private final Set<Connection> prepared =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
  private final String quoteMark;
  private final int maxConnections;
  private final JdbcValues values;
  private final LongAccumulator quickestNanos = new LongAccumulator(Math::min, Long.MAX_VALUE);

  /** Connects at once, so that a wrong login fails before anything else is touched. */
  public JdbcPool(DriverLogin login, Dialect dialect, int maxConnections, Reporter reporter) {
    this.login = login;
    this.dialect = dialect;
    this.reporter = reporter;
    this.maxConnections = maxConnections;
    Driver driver = Drivers.find(login, dialect.driver());
    // These drivers predate java.time, or have not taken it up.

    values =
        new JdbcValues(
            !Set.of("derby", "jtds", "db2", "informix-sqli", "sybase", "teradata", "netezza")
                .contains(login.scheme()));
    pool = connect(driver, maxConnections);
    try {
      quoteMark =
          ask(
              session ->
                  session.use(
                      connection ->
                          requireNonNullElse(
                                  connection.getMetaData().getIdentifierQuoteString(), "")
                              .strip()));
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }

  private PooledConnections connect(Driver driver, int maxConnections) {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    // The pool looks for the driver's class there.

    thread.setContextClassLoader(Drivers.loader(login));
    try {
      HikariConfig config = new HikariConfig();
      config.setDriverClassName(driver.getClass().getName());
      config.setJdbcUrl(login.url());
      config.setDataSourceProperties(login.driverProperties(dialect.driverDefaults()));
      config.setConnectionTimeout(login.connectMillis());
      dialect.configure(config);
      if (login.scheme().equals("jtds")) {
        config.setConnectionTestQuery("SELECT 1");
      }
      return new PooledConnections(config, maxConnections, this::failure);
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  JdbcException failure(SQLException reported) {
    return JdbcException.of(reported, login, dialect.errors());
  }

  void answered(long nanos) {
    quickestNanos.accumulate(nanos);
  }

  /** Returns the least time that a query has taken, which is about one round trip. */
  public Duration quickestAnswer() {
    return Duration.ofNanos(quickestNanos.get());
  }

  public int maxConnections() {
    return maxConnections;
  }

  public DriverLogin login() {
    return login;
  }

  public Dialect dialect() {
    return dialect;
  }

  public JdbcValues values() {
    return values;
  }

  public String quote(String name) {
    return dialect.quote(name, quoteMark);
  }

  /**
   * Borrows a connection until the session is closed, which rolls back what it has not committed.
   */
  public JdbcSession session() {
    return sessions(1).get(0);
  }

  /** Borrows several at once, so that two callers cannot each hold half of what they need. */
  public List<JdbcSession> sessions(int count) {
    return pool.borrow(
        count,
        pooled -> {
          Connection connection = pooled.unwrap(Connection.class);
          if (prepared.add(connection)) {
            dialect.prepare(connection);
            if (!connection.getAutoCommit()) {
              connection.commit();
            }
          }
          return new JdbcSession(this, pooled, connection);
        });
  }

  void takeBack(Connection pooled, boolean reusable) {
    pool.takeBack(pooled, reusable);
  }

  /** Runs work that is safe to repeat, again on a new connection if the last one was lost. */
  public <R> R retrying(Reporter ofWork, Tasks.Work<JdbcSession, R> work) throws IOException {
    return Retries.run(
        ofWork,
        () -> {
          try (JdbcSession session = session()) {
            return work.run(session);
          }
        });
  }

  public <R> R retrying(Tasks.Work<JdbcSession, R> work) throws IOException {
    return retrying(reporter, work);
  }

  /**
   * The same on a connection of its own, which has these further settings of the driver and none of
   * Ladle's.
   */
  public <R> R retryingApart(Map<String, String> settings, Tasks.Work<JdbcSession, R> work)
      throws IOException {
    Properties properties = login.driverProperties(dialect.driverDefaults());
    properties.putAll(settings);
    return Retries.run(
        reporter,
        () -> {
          try (Connection connection =
              Drivers.find(login, dialect.driver()).connect(login.url(), properties)) {
            JdbcSession session = new JdbcSession(this, connection, connection);
            session.keepServersSettings();
            return work.run(session);
          } catch (SQLException e) {
            throw failure(e);
          }
        });
  }

  /** The same for a short question, which only a stop can interrupt. */
  public <R> R ask(Tasks.Work<JdbcSession, R> work) {
    try {
      return retrying(reporter, work);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns every row of a small result. */
  public <T> List<T> list(Sql query, RowMapper<T> mapper) {
    return ask(session -> session.list(query, mapper));
  }

  public <T> T one(Sql query, RowMapper<T> mapper) {
    return list(query, mapper).get(0);
  }

  public void releaseIdle() {
    pool.releaseIdle();
  }

  @Override
  public void close() {
    pool.close();
  }
}

package dev.ladle.mysql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.SQLException;
import java.util.List;

/** A pool of connections to one server. */
public final class Database implements AutoCloseable {
  // A server-wide sql_select_limit would cut every read short, and a short max_sort_length would
  // misorder the cut points of text keys.
  private static final String SESSION_SETTINGS =
      "SET SESSION sql_select_limit = 18446744073709551615, max_sort_length = 8192,"
          + " sql_auto_is_null = 0";

  private final Login login;
  private final HikariDataSource pool;

  /** Connects at once, so that a wrong login fails before anything else is touched. */
  public Database(Login login, int maxConnections) {
    this.login = login;
    HikariConfig config = new HikariConfig();
    config.setPoolName("ladle");
    config.setDriverClassName("com.mysql.cj.jdbc.Driver");
    config.setJdbcUrl(login.url());
    config.setDataSourceProperties(login.driverProperties());
    config.setMaximumPoolSize(maxConnections);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(20_000);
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

  /** Borrows a connection until the session is closed. */
  public Session session() {
    try {
      return new Session(login, pool, pool.getConnection());
    } catch (SQLException e) {
      throw MySqlException.of(e, login);
    }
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

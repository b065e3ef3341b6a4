package dev.ladle.extractor.registry;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.PlainSource;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.connection.JdbcLogin;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.dialect.OracleDialect;
import dev.ladle.extractor.jdbc.dialect.PlainPostgresDialect;
import dev.ladle.extractor.jdbc.dialect.SqlServerDialect;
import dev.ladle.extractor.jdbc.dialect.SqliteDialect;
import dev.ladle.extractor.mysql.MySqlSource;
import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.extractor.postgres.PostgresSource;
import dev.ladle.extractor.source.Connector;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The databases that Ladle reads. This is the only class that names their implementations. */
public final class Sources {
  private Sources() {}

  /** What reads a database. */
  private enum Kind {
    MYSQL,
    POSTGRESQL,
    PLAIN_POSTGRESQL,
    ORACLE,
    SQL_SERVER,
    SQLITE,
    STANDARD
  }

  /** Checks the URL, without connecting. */
  public static Login login(
      String url,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> properties) {
    return login(url, user, password, properties, Connector.NONE);
  }

  public static Login login(
      String url,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> properties,
      Connector connector) {
    return isMySql(url)
        ? new MySqlLogin(url, user, password, properties)
        : new JdbcLogin(url, user, password, properties, connector);
  }

  private static boolean isMySql(String url) {
    return url.strip().matches("(?s)jdbc:(mysql|mariadb):.*");
  }

  /** The URL decides, unless Sqoop's {@code --connection-manager} names another dialect. */
  private static Kind kindOf(Login login) {
    if (!(login instanceof JdbcLogin other)) {
      return Kind.MYSQL;
    }
    String manager =
        requireNonNullElse(other.connector().manager(), "")
            .replaceFirst(".*\\.", "")
            .toLowerCase(Locale.ROOT);
    if (other.scheme().equals("postgresql")) {
      return manager.startsWith("generic") ? Kind.PLAIN_POSTGRESQL : Kind.POSTGRESQL;
    }
    if (other.scheme().equals("oracle") || manager.startsWith("ora")) {
      return Kind.ORACLE;
    }
    if (other.url().matches("(?s)jdbc:(jtds:)?sqlserver:.*") || manager.startsWith("sqlserver")) {
      return Kind.SQL_SERVER;
    }
    return other.scheme().equals("sqlite") ? Kind.SQLITE : Kind.STANDARD;
  }

  /** True if Ladle comes with the database's driver. */
  public static boolean hasDriver(Login login) {
    return Set.of(Kind.MYSQL, Kind.POSTGRESQL, Kind.PLAIN_POSTGRESQL).contains(kindOf(login));
  }

  /** Returns the value of {@code --changes} that reads this database's log, if one does. */
  public static Optional<String> logOf(Login login) {
    return switch (kindOf(login)) {
      case MYSQL -> Optional.of("binlog");
      case POSTGRESQL -> Optional.of("wal");
      default -> Optional.empty();
    };
  }

  public static boolean hasSchemas(Login login) {
    return kindOf(login) != Kind.MYSQL;
  }

  public static boolean isSqlServer(Login login) {
    return kindOf(login) == Kind.SQL_SERVER;
  }

  /** Connects at once, so that a wrong login fails before anything is written. */
  public static SourceDatabase connect(Login login, int maxConnections, Reporter reporter) {
    if (!(login instanceof JdbcLogin other)) {
      return new MySqlSource((MySqlLogin) login, maxConnections, reporter);
    }
    Kind kind = kindOf(login);
    if (kind == Kind.POSTGRESQL) {
      return PostgresSource.connect(other, maxConnections, reporter);
    }
    Dialect dialect =
        switch (kind) {
          case PLAIN_POSTGRESQL -> new PlainPostgresDialect();
          case ORACLE -> new OracleDialect();
          case SQL_SERVER -> new SqlServerDialect(other.connector());
          case SQLITE -> new SqliteDialect();
          default -> new Dialect();
        };
    return new PlainSource(other, dialect, maxConnections, reporter);
  }

  /** Ends the statements of interrupted threads, in every open database. */
  public static void abortInterrupted() {
    JdbcSession.abortInterrupted();
  }
}

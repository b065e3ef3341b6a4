package dev.ladle.extractor.jdbc.dialect;

import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.SourceType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A server that speaks PostgreSQL's protocol but lacks its COPY or its catalog, read through plain
 * JDBC.
 */
public final class PlainPostgresDialect extends Dialect {
  private volatile boolean hasPolicies;

  @Override
  public String driver() {
    return "org.postgresql.Driver";
  }

  @Override
  public Map<String, String> driverDefaults() {
    return Map.of("stringtype", "unspecified", "prepareThreshold", "0");
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    super.prepare(connection);
    try (Statement statement = connection.createStatement();
        ResultSet setting =
            statement.executeQuery("SELECT 1 FROM pg_settings WHERE name = 'row_security'")) {
      hasPolicies = setting.next();
    }
  }

  // A policy would otherwise hide rows with no error. Behind a pooler, the setting must not outlast
  // its transaction.
  @Override
  public Optional<String> beginning() {
    return hasPolicies ? Optional.of("SET LOCAL row_security = off") : Optional.empty();
  }

  // The driver reports each of these as a type that it is not.

  @Override
  public SourceType type(ResultSetMetaData result, int column) throws SQLException {
    return switch (result.getColumnTypeName(column)) {
      case "timestamptz" -> JdbcType.parse("timestamptz(6)");
      case "bytea" -> JdbcType.parse("blob");
      case "money", "timetz", "bit" -> JdbcType.parse("other " + result.getColumnTypeName(column));
      default -> super.type(result, column);
    };
  }

  @Override
  public List<String> clockQueries() {
    return List.of("SELECT LOCALTIMESTAMP");
  }
}

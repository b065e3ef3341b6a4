package dev.ladle.extractor.jdbc.dialect;

import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.SourceType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** SQLite, whose columns hold any value, whatever type they declare. */
public final class SqliteDialect extends Dialect {
  // A time is a text or a number there, so a window on it would compare the wrong things.

  @Override
  public SourceType type(ResultSetMetaData result, int column) throws SQLException {
    String name = result.getColumnTypeName(column).toUpperCase(Locale.ROOT);
    return JdbcType.parse(
        name.contains("INT") || name.startsWith("BOOL")
            ? "bigint"
            : name.matches(".*(REAL|FLOA|DOUB).*")
                ? "double"
                : name.contains("BLOB") ? "blob" : "varchar");
  }

  @Override
  public List<String> clockQueries() {
    return List.of();
  }
}

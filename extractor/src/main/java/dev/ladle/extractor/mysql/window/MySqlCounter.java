package dev.ladle.extractor.mysql.window;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Watermarks;
import java.util.Optional;

/** Compares the check column of {@code --incremental append} in MySQL. */
record MySqlCounter(JdbcPool database, SourceColumn column) implements Watermarks.Counter {
  @Override
  public Optional<String> greatest(Selection rows) {
    return database.one(
        rows.select("CONCAT(MAX(" + compared() + "))"),
        row -> Optional.ofNullable(row.getString(1)));
  }

  @Override
  public Sql above(String value) {
    return Sql.of(compared() + " > ?", new Sql.Value(kind(), value));
  }

  @Override
  public Sql atMost(String value) {
    return Sql.of(compared() + " <= ?", new Sql.Value(kind(), value));
  }

  @Override
  public long secondsUntil(String value) {
    String now = column.type().family() == SourceType.Family.DATE ? "CURDATE()" : "NOW()";
    return database.one(
        Sql.of("SELECT COALESCE(TIMESTAMPDIFF(SECOND, " + now + ", ?), -1)", value),
        row -> row.getLong(1));
  }

  // A FLOAT prints with six digits, which are too few to find its row again.
  private String compared() {
    return kind() == Sql.Value.Kind.DOUBLE ? "(" + column.sql() + " + 0e0)" : column.sql();
  }

  private Sql.Value.Kind kind() {
    return switch (column.type().family()) {
      case FLOAT, DOUBLE -> Sql.Value.Kind.DOUBLE;
      case DATE, DATETIME, TIMESTAMP -> Sql.Value.Kind.TEXT;
      default -> Sql.Value.Kind.NUMBER;
    };
  }
}

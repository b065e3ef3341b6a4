package dev.ladle.imports;

import dev.ladle.extract.Selection;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows above {@code lastValue}, up to the greatest value that the column has now. */
public record AddedSlice(String column, @Nullable String lastValue) implements Slice {
  @Override
  public Bounds bounds(Database database, Selection selection, Zone zone, Reporter reporter) {
    SourceColumn counter = selection.relation().require(List.of(column), "--check-column").get(0);
    Sql.Value.Kind kind = kindOf(counter);
    // A FLOAT prints with six digits, which would not find its row again.
    String compared =
        kind == Sql.Value.Kind.DOUBLE ? "(" + counter.sql() + " + 0e0)" : counter.sql();
    Sql above = above(compared, kind);
    if (above.equals(Sql.TRUE)) {
      LastValues.warnOfNulls(database, selection, counter, reporter);
    }
    String greatest =
        database
            .one(
                selection.and(above).select("CONCAT(MAX(" + compared + "))"),
                row -> Optional.ofNullable(row.getString(1)))
            .orElse(null);
    if (greatest == null) {
      return new Bounds(Sql.FALSE, null, null, lastValue);
    }
    LocalDateTime time =
        kind == Sql.Value.Kind.TEXT && counter.type().family() != MySqlType.Family.DATE
            ? LastValues.time(greatest)
            : null;
    return new Bounds(
        above.and(Sql.of(compared + " <= ?", new Sql.Value(kind, greatest))),
        null,
        null,
        time == null ? greatest : LastValues.text(time));
  }

  private Sql above(String compared, Sql.Value.Kind kind) {
    if (lastValue == null) {
      return Sql.TRUE;
    }
    if (kind != Sql.Value.Kind.TEXT) {
      return Sql.of(compared + " > ?", new Sql.Value(kind, LastValues.number(lastValue)));
    }
    LocalDateTime time = LastValues.time(lastValue);
    return time == null ? Sql.TRUE : Sql.of(compared + " > ?", LastValues.text(time));
  }

  private static Sql.Value.Kind kindOf(SourceColumn column) {
    return switch (column.type().family()) {
      case INTEGER, DECIMAL, YEAR -> Sql.Value.Kind.NUMBER;
      case FLOAT, DOUBLE -> Sql.Value.Kind.DOUBLE;
      case DATE, DATETIME, TIMESTAMP -> Sql.Value.Kind.TEXT;
      default ->
          throw new LadleException(
              "--check-column "
                  + column.name()
                  + " is "
                  + column.type()
                  + ". --incremental append needs a number or a date that grows with each new"
                  + " row.");
    };
  }
}

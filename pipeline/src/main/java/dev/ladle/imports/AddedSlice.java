package dev.ladle.imports;

import dev.ladle.extract.Selection;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.MySqlType;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import java.math.BigDecimal;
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
      if (kind == Sql.Value.Kind.NUMBER && lastValue != null) {
        warnIfFallenBack(database, selection, counter, lastValue, reporter);
      }
      return new Bounds(Sql.FALSE, null, null, lastValue);
    }
    if (counter.type().isDate()) {
      waitUntilPast(database, counter, greatest, reporter);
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

  /** After a TRUNCATE or a restore, the counter gives out its numbers again. */
  private static void warnIfFallenBack(
      Database database,
      Selection selection,
      SourceColumn counter,
      String lastValue,
      Reporter reporter) {
    BigDecimal last = new BigDecimal(LastValues.number(lastValue));
    database
        .one(
            new Selection(selection.relation(), Sql.TRUE).select("MAX(" + counter.sql() + ") + 0"),
            row -> Optional.ofNullable(row.getBigDecimal(1)))
        .filter(greatest -> greatest.compareTo(last) < 0)
        .ifPresent(
            greatest ->
                reporter.warning(
                    counter.name()
                        + " reaches only "
                        + greatest.toPlainString()
                        + ", and no row is read until it passes the last value, "
                        + lastValue
                        + ". If the table was emptied or restored, give a lower --last-value."));
  }

  /**
   * The next import starts above {@code greatest}, so no row may get that stamp after this read.
   */
  private static void waitUntilPast(
      Database database, SourceColumn stamp, String greatest, Reporter reporter) {
    boolean wholeDays = stamp.type().family() == MySqlType.Family.DATE;
    long secondsAhead =
        database.one(
            Sql.of(
                "SELECT COALESCE(TIMESTAMPDIFF(SECOND, "
                    + (wholeDays ? "CURDATE()" : "NOW()")
                    + ", ?), -1)",
                greatest),
            row -> row.getLong(1));
    if (secondsAhead < 0) {
      return;
    }
    // MySQL rounds a fraction up, so a fresh stamp can be a second ahead.
    if (wholeDays || secondsAhead > 1) {
      reporter.warning(
          stamp.name()
              + " reaches "
              + greatest
              + ", which the database's clock has not passed. The next import starts above that,"
              + " and misses the rows added until then. Use a counter as --check-column, or ladle"
              + " sync.");
    } else {
      database.one(Sql.of("SELECT SLEEP(?)", secondsAhead + 1), row -> true);
    }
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

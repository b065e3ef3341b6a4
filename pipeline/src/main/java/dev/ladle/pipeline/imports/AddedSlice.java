package dev.ladle.pipeline.imports;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.Watermarks;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows above {@code lastValue}, up to the greatest value that the column has now. */
public record AddedSlice(String column, @Nullable String lastValue) implements Slice {
  @Override
  public Bounds bounds(SourceDatabase database, Selection selection, Zone zone, Reporter reporter)
      throws IOException {
    SourceColumn check = selection.relation().require(List.of(column), "--check-column").get(0);
    String last = parsedLastValue(check);
    Watermarks.Counter counter = database.watermarks().counter(check);
    Sql above = last == null ? Sql.TRUE : counter.above(last);
    if (last == null) {
      LastValues.warnOfNulls(database, selection, check, reporter);
    }
    String greatest = counter.greatest(selection.and(above)).orElse(null);
    if (greatest == null) {
      if (last != null && !check.type().isDate()) {
        warnIfFallenBack(counter, selection.relation(), last, reporter);
      }
      return new Bounds(Sql.FALSE, null, null, lastValue);
    }
    if (check.type().isDate()) {
      waitUntilPast(counter.secondsUntil(greatest), check, greatest, reporter);
    }
    LocalDateTime time =
        check.type().isDate() && check.type().family() != SourceType.Family.DATE
            ? LastValues.time(greatest)
            : null;
    return new Bounds(
        above.and(counter.atMost(greatest)),
        null,
        null,
        time == null ? greatest : LastValues.text(time));
  }

  /** Returns null if every row is to be read. */
  private @Nullable String parsedLastValue(SourceColumn check) {
    return switch (check.type().family()) {
      case INTEGER, DECIMAL, YEAR, FLOAT, DOUBLE ->
          lastValue == null ? null : LastValues.number(lastValue);
      case DATE, DATETIME, TIMESTAMP ->
          Optional.ofNullable(lastValue).map(LastValues::time).map(LastValues::text).orElse(null);
      default ->
          throw new LadleException(
              "--check-column %s is %s. --incremental append needs a number or a date that grows"
                  + " with each new row.",
              check.name(), check.type());
    };
  }

  /** After a TRUNCATE or a restore, a counter gives out its numbers again. */
  private void warnIfFallenBack(
      Watermarks.Counter counter, Relation relation, String last, Reporter reporter) {
    counter
        .greatest(Selection.all(relation))
        .map(BigDecimal::new)
        .filter(greatest -> greatest.compareTo(new BigDecimal(last)) < 0)
        .ifPresent(
            greatest ->
                reporter.warning(
                    Warning.LAST_VALUE,
                    "%s reaches only %s, and no row is read until it passes the last value, %s. If"
                        + " the table was emptied or restored, give a lower --last-value.",
                    column,
                    greatest.toPlainString(),
                    lastValue));
  }

  /**
   * The next import starts above {@code greatest}, so no row may get that stamp after this read.
   */
  private static void waitUntilPast(
      long secondsAhead, SourceColumn stamp, String greatest, Reporter reporter)
      throws IOException {
    if (secondsAhead < 0) {
      return;
    }
    // The database rounds a fraction up, so a fresh stamp can be a second ahead.
    if (stamp.type().family() == SourceType.Family.DATE || secondsAhead > 1) {
      reporter.warning(
          Warning.FUTURE_STAMPS,
          "%s reaches %s, which the database's clock has not passed. The next import starts above"
              + " that, and misses the rows added until then. Use a counter as --check-column, or"
              + " ladle sync.",
          stamp.name(),
          greatest);
    } else {
      Tasks.sleep(Duration.ofSeconds(secondsAhead + 1));
    }
  }
}

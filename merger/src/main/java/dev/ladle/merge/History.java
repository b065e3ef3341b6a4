package dev.ladle.merge;

import dev.ladle.edit.Constant;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.rows.ValuePrinter;
import dev.ladle.rows.Vector;
import dev.ladle.run.LadleException;
import java.time.LocalDate;

/** The two columns of a zipper table, and the values that one day's merge gives them. */
public record History(
    LocalDate day, Constant opensToday, Constant closedYesterday, Constant current) {
  public static final String VALID_FROM = "valid_from";
  public static final String VALID_TO = "valid_to";
  static final String CURRENT = "9999-12-31";

  public static History of(Schema schema, LocalDate day) {
    return new History(
        day,
        Constant.of(schema, VALID_FROM, day.toString(), "--history"),
        Constant.of(schema, VALID_TO, day.minusDays(1).toString(), "--history"),
        Constant.of(schema, VALID_TO, CURRENT, "--history"));
  }

  public boolean isCurrent(Batch rows, int row) {
    return rows.column(current.column()).same(row, current.value(), 0);
  }

  /** A version that began today is simply replaced, so that a day can be run again. */
  boolean beganEarlier(Batch rows, int row) {
    Vector from = rows.column(opensToday.column());
    int order = from.compare(row, opensToday.value(), 0);
    if (order > 0) {
      throw new LadleException(
          "The old side has a version that begins on "
              + ValuePrinter.show(from, row)
              + ", after --dt "
              + day
              + ". Give that day or a later one.");
    }
    return order < 0;
  }

  /**
   * Taking another table's mark of the current version for an end would give its key two current
   * rows.
   */
  void checkEnded(Batch rows, int row) {
    Vector to = rows.column(current.column());
    if (to.compare(row, opensToday.value(), 0) > 0) {
      throw new LadleException(
          "The old side has a version that ends on "
              + ValuePrinter.show(to, row)
              + ", after --dt "
              + day
              + ". A current version must end on "
              + CURRENT
              + " or NULL: set that with 'ladle update', or give a later --dt.");
    }
  }
}

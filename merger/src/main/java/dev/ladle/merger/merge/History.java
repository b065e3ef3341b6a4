package dev.ladle.merger.merge;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.merger.edit.Constant;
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
          "The old side has a version that begins on %s, after --dt %s. Give that day or a later"
              + " one.",
          ValuePrinter.show(from, row), day);
    }
    return order < 0;
  }

  /**
   * Another table may mark current versions with a different date. Reading that as an end date
   * would give the key two current rows.
   */
  void checkEnded(Batch rows, int row) {
    Vector to = rows.column(current.column());
    if (to.compare(row, opensToday.value(), 0) > 0) {
      throw new LadleException(
          "The old side has a version that ends on %s, after --dt %s. A current version must end on"
              + " %s or NULL: set that with 'ladle update', or give a later --dt.",
          ValuePrinter.show(to, row), day, CURRENT);
    }
  }
}

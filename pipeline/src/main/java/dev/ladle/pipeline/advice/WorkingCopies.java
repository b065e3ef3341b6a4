package dev.ladle.pipeline.advice;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The tables that tools make while they alter another, known by their names. */
public final class WorkingCopies {
  // These are gh-ost's, pt-online-schema-change's, LHM's, Spirit's, Vitess's, MySQL's and pg-osc's.
  private static final Predicate<String> NAMES =
      Pattern.compile(
              "(\\w+\\.)?(_+.+_(gh[ock]|del|new|old|chkpnt)|_.+_old_\\d+_\\d+|lhm[an]_.+|_vt_.+|_[\\da-f_]{36}_\\d+_\\w+|__osc_.+|#sql.*|pgosc_(st|at|op_table)_.+)")
          .asMatchPredicate();

  private WorkingCopies() {}

  public static boolean include(String table) {
    return NAMES.test(table);
  }
}

package dev.ladle.merger.sort;

import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Problem;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one input is to be presented.
 *
 * @param schema the columns to show
 * @param defaults values for NULLs in key columns, by name
 * @param orderBy the column whose greatest value wins among rows with one key
 * @param conflict the error for rows with one key that nothing can choose between
 */
public record Ordering(
    Schema schema,
    List<String> keyColumns,
    Map<String, String> defaults,
    @Nullable String orderBy,
    Conflict conflict,
    Repeats repeats) {
  /** What becomes of rows that share a key. */
  public enum Repeats {
    REFUSED,
    /** Identical rows count as one. */
    COLLAPSED,
    /** Every row stays, so keys ascend but not strictly. */
    KEPT
  }

  /** Returns an order that only brings equal keys together. */
  public static Ordering keepingRepeats(Schema schema, List<String> key) {
    return new Ordering(schema, key, Map.of(), null, Conflict.UNEXPECTED, Repeats.KEPT);
  }

  public static Ordering unique(Schema schema, List<String> key, Conflict conflict) {
    return new Ordering(schema, key, Map.of(), null, conflict, Repeats.COLLAPSED);
  }

  public Key key() {
    return new Key(schema, keyColumns);
  }

  /** {@code words} end the error's sentence. */
  public record Conflict(String words, @Nullable Problem problem) {
    public static final Conflict UNEXPECTED = new Conflict(".", null);
    public static final Conflict IN_SOURCE =
        new Conflict(" in the source.", Problem.KEY_REPEATS_IN_SOURCE);
  }

  public static Ordering unique(Schema schema, List<String> key) {
    return unique(schema, key, Conflict.UNEXPECTED);
  }
}

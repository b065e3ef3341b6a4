package dev.ladle.pipeline.erase;

import java.util.List;
import java.util.Set;

/**
 * What an erasure did to one table, or would do. It holds no value of a row.
 *
 * @param loggedChanges the row images in the source's log that no night will apply
 * @param inSource the rows that the source still has in another state, which the copy follows
 * @param people the positions in the request of those who were found
 */
public record Receipt(
    List<Period> periods,
    long loggedChanges,
    long inSource,
    Set<Integer> people,
    List<String> beyondReach) {
  /**
   * The components are JSON fields.
   *
   * @param hiddenRows those that the period had deleted, and that one of its files still held
   * @param columns those whose clear values went
   */
  public record Period(
      String path,
      String dt,
      long rows,
      long deletedKeys,
      long hiddenRows,
      int files,
      List<String> columns) {}
}

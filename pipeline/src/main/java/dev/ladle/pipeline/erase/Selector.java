package dev.ladle.pipeline.erase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Mask;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Says which of a table's rows are to be erased. */
public abstract sealed class Selector permits ByCondition, ByPerson {
  /** Returns the common names of the columns that it reads, or fails if the table lacks one. */
  abstract List<String> columns(CommonColumns common);

  /**
   * Returns a test for the rows of whichever batch is open. Nothing matches by an absent column.
   */
  abstract IntPredicate test(CommonRows rows, Set<String> absent);

  /** Returns the positions in the request of the people whom some test has found. */
  Set<Integer> found() {
    return Set.of();
  }

  /** A typed value may be text, bytes as {@code cat} shows them, or the hash itself. */
  static List<String> hashes(String typed, Mask hash) {
    List<String> hashes = new ArrayList<>(List.of(hash.apply(typed.getBytes(UTF_8))));
    if (Mask.isHash(typed)) {
      hashes.add(typed);
    } else if (typed.length() > 2
        && Stream.of(typed.split(" ", -1)).allMatch(pair -> pair.matches("\\p{XDigit}{2}"))) {
      hashes.add(hash.apply(HexFormat.ofDelimiter(" ").parseHex(typed)));
    }
    return hashes;
  }
}

package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A finished file, not yet under its final name.
 *
 * @param keyBounds its first key and its last, if it has rows and they strictly ascend
 * @param valuesLikeNull by column, the text values that cannot be told from the NULL marker
 */
public record Part(DataFile file, @Nullable Batch keyBounds, Map<String, Long> valuesLikeNull) {
  /** Warns once for each column whose values will read back as NULL. */
  public static void warnOfValuesLikeNull(List<Part> parts, Reporter reporter) {
    Map<String, Long> total = new TreeMap<>();
    parts.forEach(
        part ->
            part.valuesLikeNull.forEach((column, count) -> total.merge(column, count, Long::sum)));
    total.forEach(
        (column, count) ->
            reporter.warning(
                Warning.VALUE_LIKE_NULL,
                "Column %s has %s spelled like the NULL marker, which readers will take for NULL.",
                column,
                Words.count(count, "value")));
  }

  /** True if the parts, taken in order, strictly ascend by key. */
  static boolean ascend(List<Part> parts) {
    Batch previous = null;
    for (Part part : parts) {
      Batch bounds = part.keyBounds;
      if (bounds == null || (previous != null && previous.compareRows(1, bounds, 0) >= 0)) {
        return false;
      }
      previous = bounds;
    }
    return true;
  }
}

package dev.ladle.merger.condition;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The columns in which a condition cannot simply compare what the user typed.
 *
 * @param absent those that the rows do not have, of which nothing is true or false
 * @param hashed those whose values can only be equal or not
 * @param spellings for each masked column, what may be stored for a typed value
 */
public record HiddenValues(
    Set<String> absent, Set<String> hashed, Map<String, Function<String, List<String>>> spellings) {
  public static final HiddenValues NONE = new HiddenValues(Set.of(), Set.of(), Map.of());
}

package dev.ladle.tables.manifest;

import dev.ladle.common.run.Glob;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user does to a table's columns. The keys of the maps are the source's names.
 *
 * @param excluded names and patterns
 * @param ignoresNew whether a column that the source gains is left out
 * @param masks for names and patterns: hash, null or last4
 * @param maskKey tells keys apart, and does not reveal them; absent unless a mask is hash
 * @param added the SQL of each computed column
 */
public record ColumnChoices(
    List<String> excluded,
    boolean ignoresNew,
    Map<String, String> masks,
    @Nullable String maskKey,
    Map<String, String> renamed,
    Map<String, String> added) {
  public static final ColumnChoices NONE =
      new ColumnChoices(List.of(), false, Map.of(), null, Map.of(), Map.of());

  public ColumnChoices {
    excluded = List.copyOf(excluded);
    for (Map<String, String> pairs : List.of(masks, renamed, added)) {
      pairs.values().forEach(Objects::requireNonNull);
    }
    masks
        .values()
        .forEach(
            kind -> {
              if (!Set.of("hash", "null", "last4").contains(kind)) {
                throw new UsageException(
                    "--mask has the unknown mask %s. Use hash, null or last4.", Words.quoted(kind));
              }
            });
  }

  public boolean excludes(String column) {
    return excluded.stream().anyMatch(pattern -> Glob.matches(pattern, column));
  }

  /** A column's own name counts before a pattern. */
  public Optional<String> maskOf(String column) {
    return masks.entrySet().stream()
        .filter(mask -> Glob.matches(mask.getKey(), column))
        .min(Comparator.comparing(mask -> Glob.isPattern(mask.getKey())))
        .map(Map.Entry::getValue);
  }

  public String storedName(String column) {
    return renamed.entrySet().stream()
        .filter(pair -> pair.getKey().equalsIgnoreCase(column))
        .findFirst()
        .map(Map.Entry::getValue)
        .orElse(column);
  }

  public String sourceName(String stored) {
    return renamed.entrySet().stream()
        .filter(pair -> pair.getValue().equalsIgnoreCase(stored))
        .findFirst()
        .map(Map.Entry::getKey)
        .orElse(stored);
  }

  /** True if the source's column of this name is masked or excluded. */
  public boolean hides(String column) {
    return Stream.of(column, storedName(column))
        .anyMatch(name -> excludes(name) || maskOf(name).isPresent());
  }

  /** True if the source holds values that must not be shown. */
  public boolean hidesValues() {
    return !masks.isEmpty() || !excluded.isEmpty();
  }

  /** Returns the names, but not the patterns, of the columns to mask or to exclude. */
  public List<String> hiddenNames() {
    return Stream.concat(masks.keySet().stream(), excluded.stream())
        .filter(name -> !Glob.isPattern(name))
        .toList();
  }

  public ColumnChoices without(List<String> hidden) {
    Map<String, String> rest = new TreeMap<>(masks);
    hidden.forEach(rest::remove);
    return new ColumnChoices(
        excluded.stream().filter(name -> !hidden.contains(name)).toList(),
        ignoresNew,
        rest,
        rest.containsValue("hash") ? maskKey : null,
        renamed,
        added);
  }

  /** Fails if the source has renamed a column that these hide, and {@code later} would show it. */
  public void checkStaysHidden(String old, String now, ColumnChoices later) {
    if (hides(old) && !later.hides(now)) {
      throw new LadleException(
          "The source has renamed the masked or excluded column %s to %s, which would be copied in"
              + " clear. Add the new name to --mask or --exclude-columns.",
          old, now);
    }
  }
}

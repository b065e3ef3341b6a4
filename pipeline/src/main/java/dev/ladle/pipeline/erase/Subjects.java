package dev.ladle.pipeline.erase;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.formats.FileFormat;
import dev.ladle.tables.manifest.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The rows to erase: those that the selector matches, and every version of them, by their keys. */
final class Subjects {
  static final int MOST_KEYS = 1_000_000;

  private final Selector selector;
  private final CommonColumns common;
  private final List<String> columns;
  private final Map<List<String>, Set<List<@Nullable Object>>> keys = new HashMap<>();

  Subjects(Selector selector, CommonColumns common) {
    this.selector = selector;
    this.common = common;
    this.columns = selector.columns(common);
    common.keys().forEach(key -> keys.put(key, java.util.concurrent.ConcurrentHashMap.newKeySet()));
  }

  CommonColumns common() {
    return common;
  }

  long keyCount() {
    return keys.values().stream().mapToLong(Set::size).sum();
  }

  /** Returns the columns that the selector reads. */
  List<String> columns() {
    return columns;
  }

  /** {@code own} is null for another tool's rows. */
  Finder in(@Nullable Manifest own, Schema schema, FileFormat format) {
    return new Finder(new CommonRows(common, own, schema, format));
  }

  /** Finds them in one batch after another. It serves one thread. */
  final class Finder {
    final CommonRows rows;
    private final IntPredicate selected;
    private final Set<List<@Nullable Object>> known;

    private Finder(CommonRows rows) {
      this.rows = rows;
      this.selected =
          selector.test(rows, columns.stream().filter(name -> !rows.has(name)).collect(toSet()));
      this.known = keys.getOrDefault(rows.key(), Set.of());
    }

    /** Returns a test for rows of which only the key is known. */
    IntPredicate byKeyAlone() {
      return selector.test(
          rows, columns.stream().filter(name -> !rows.key().contains(name)).collect(toSet()));
    }

    boolean matches(int row) {
      return selected.test(row);
    }

    boolean hasKnownKey(int row) {
      return !known.isEmpty() && known.contains(rows.values(rows.key(), row));
    }

    void noteKeys(int row) {
      keys.forEach(
          (key, noted) -> {
            if (key.stream().allMatch(rows::has)
                && noted.add(rows.values(key, row))
                && noted.size() > MOST_KEYS) {
              throw new LadleException(
                  "Over %s match, which is the limit for one erasure. Check the condition, or erase"
                      + " them in parts.",
                  Words.count(MOST_KEYS, "row"));
            }
          });
    }
  }
}

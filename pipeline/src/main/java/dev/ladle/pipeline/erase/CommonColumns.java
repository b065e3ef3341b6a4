package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of all periods are compared: under the latest names, and hashed wherever any period
 * hashes the column.
 *
 * @param all every column that some period has
 * @param keys each key that the table has had. An append table has none, since its rows have no
 *     versions and its ids can begin anew
 */
record CommonColumns(
    Manifest latest, Schema all, Set<String> hashed, @Nullable Mask hash, Set<List<String>> keys) {
  static CommonColumns of(Manifest latest, List<StoredPeriod> periods, @Nullable MaskKey key) {
    Map<String, Column> all = new LinkedHashMap<>();
    latest
        .columns()
        .forEach(
            column ->
                all.put(folded(column.name()), new Column(folded(column.name()), column.type())));
    Set<String> hashed = new HashSet<>();
    Set<List<String>> keys = new HashSet<>();
    for (StoredPeriod period : periods) {
      Manifest own = period.manifest();
      UnaryOperator<String> names = names(own, latest);
      for (Column column : period.rows().schema().columns()) {
        String name = names.apply(column.name());
        all.putIfAbsent(name, new Column(name, column.type()));
        if (own != null
            && key != null
            && own.maskOf(column.name()).equals(Optional.of("hash"))
            && key.fingerprint().equals(own.choices().maskKey())) {
          hashed.add(name);
        }
      }
      keys.add(keyOf(own, latest));
    }
    keys.remove(List.of());
    return new CommonColumns(
        latest,
        new Schema(List.copyOf(all.values())),
        hashed,
        key == null ? null : new Mask(key),
        keys);
  }

  static String folded(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Returns what gives a period's columns their common names. */
  static UnaryOperator<String> names(@Nullable Manifest own, Manifest latest) {
    Map<String, String> renamed = own == null ? Map.of() : own.namesIn(latest);
    return own == null || own.provenance().day() == null
        ? name -> folded(latest.choices().storedName(name))
        : name -> folded(renamed.getOrDefault(name, name));
  }

  static List<String> keyOf(@Nullable Manifest own, Manifest latest) {
    Manifest keyed = own == null || own.provenance().day() == null ? latest : own;
    return keyed.provenance().mode() == SyncMode.APPEND
        ? List.of()
        : requireNonNull(keyed.provenance().source()).key().stream()
            .map(names(keyed, latest))
            .toList();
  }

  /** Fails if some period stores one of the columns so that no row could be found by it. */
  void checkSearchable(List<String> columns, List<StoredPeriod> periods) {
    for (StoredPeriod period : periods) {
      Manifest own = period.manifest();
      if (own == null) {
        continue;
      }
      UnaryOperator<String> names = names(own, latest);
      for (String column : own.schema().names()) {
        String mask =
            columns.contains(names.apply(column)) ? own.maskOf(column).orElse(null) : null;
        if (mask != null
            && !(mask.equals("hash")
                && hash != null
                && requireNonNull(hash.key()).fingerprint().equals(own.choices().maskKey()))) {
          throw new LadleException(
              "%s has the column %s masked by %s, so no row can be found by it. %s",
              period.place().location(),
              column,
              mask,
              !mask.equals("hash")
                  ? "Use another column."
                  : Objects.equals(own.choices().maskKey(), latest.choices().maskKey())
                      ? "Give the table's --mask-key-file, or use another column."
                      : "It was hashed under an earlier key. Use another column, or remove the"
                          + " partitions from before the change of key.");
        }
      }
      for (String column : columns) {
        if (own.choices().excludes(column)
            || own.choices().excludes(latest.choices().sourceName(column))) {
          throw new LadleException(
              "%s leaves out the column %s, so no row can be found by it. Use another column.",
              period.place().location(), column);
        }
      }
    }
  }
}

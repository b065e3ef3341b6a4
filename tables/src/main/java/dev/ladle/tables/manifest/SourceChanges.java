package dev.ladle.tables.manifest;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the source has done to a table's columns, as far as the stored rows can follow it without
 * being read again.
 *
 * @param renamed the source's new name for each old one
 * @param dropped the stored columns that go
 * @param cleared those that stay for readers who go by position, and become NULL
 * @param added the new columns whose value in the old rows is known
 * @param filled that value, as {@code cat} shows it, unless it is NULL
 */
public record SourceChanges(
    Map<String, String> renamed,
    List<String> dropped,
    List<String> cleared,
    List<String> added,
    Map<String, String> filled) {
  public static final SourceChanges NONE = renaming(Map.of());

  public SourceChanges {
    renamed = new TreeMap<>(renamed);
    dropped = List.copyOf(dropped);
    cleared = List.copyOf(cleared);
    added = List.copyOf(added);
    filled = new TreeMap<>(filled);
  }

  public static SourceChanges renaming(Map<String, String> names) {
    return new SourceChanges(names, List.of(), List.of(), List.of(), Map.of());
  }

  public SourceChanges removing(List<String> columns, boolean keepPlaces) {
    return new SourceChanges(
        renamed, keepPlaces ? List.of() : columns, keepPlaces ? columns : List.of(), added, filled);
  }

  public String nameOf(String former) {
    return renamed.getOrDefault(former, former);
  }
}

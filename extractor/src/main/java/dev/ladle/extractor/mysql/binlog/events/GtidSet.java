package dev.ladle.extractor.mysql.binlog.events;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of transactions, as ranges of numbers for each source. */
public final class GtidSet {
  private final Map<String, NavigableMap<Long, Long>> ranges = new TreeMap<>();

  /** Reads MySQL's form, such as {@code UUID:1-5:7:tag:1}. */
  public static GtidSet parse(String text) {
    GtidSet set = new GtidSet();
    for (String server : text.toLowerCase(Locale.ROOT).split(",", -1)) {
      String[] parts = server.strip().split(":", -1);
      String source = parts[0];
      for (int i = 1; i < parts.length; i++) {
        if (parts[i].matches("\\d+(-\\d+)?")) {
          String[] ends = parts[i].split("-", -1);
          set.add(source, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
        } else {
          source = parts[0] + ":" + parts[i];
        }
      }
    }
    return set;
  }

  public void add(String source, long first, long last) {
    NavigableMap<Long, Long> own = ranges.computeIfAbsent(source, absent -> new TreeMap<>());
    long from = first;
    long to = last;
    for (Map.Entry<Long, Long> near;
        (near = own.floorEntry(to + 1)) != null && near.getValue() >= from - 1; ) {
      from = Math.min(from, near.getKey());
      to = Math.max(to, near.getValue());
      own.remove(near.getKey());
    }
    own.put(from, to);
  }

  public boolean contains(String source, long first, long last) {
    Map.Entry<Long, Long> range =
        ranges.getOrDefault(source, Collections.emptyNavigableMap()).floorEntry(first);
    return range != null && range.getValue() >= last;
  }

  public boolean containsAll(GtidSet other) {
    return other.ranges.entrySet().stream()
        .allMatch(
            source ->
                source.getValue().entrySet().stream()
                    .allMatch(
                        range -> contains(source.getKey(), range.getKey(), range.getValue())));
  }

  @Override
  public String toString() {
    return ranges.entrySet().stream()
        .map(
            source ->
                source.getKey()
                    + source.getValue().entrySet().stream()
                        .map(
                            range ->
                                ":"
                                    + range.getKey()
                                    + (range.getKey().equals(range.getValue())
                                        ? ""
                                        : "-" + range.getValue()))
                        .collect(joining()))
        .collect(joining(","));
  }
}

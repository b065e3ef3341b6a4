package dev.ladle.cli.config;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/** Refuses, before anything is built from it, a file that would take too much time or memory. */
final class ConfigLimits {
  static final int MAX_BYTES = 2 << 20;
  static final int MAX_TABLES = 10_000;
  private static final int MAX_LINE_BYTES = 256 << 10;
  private static final int MAX_DEPTH = 8;
  private static final int MAX_VALUES = 100_000;
  private static final int CHARACTERS_PER_VALUE = 100;

  private record Open(NodeEvent start, long valuesBefore) {}

  private ConfigLimits() {}

  static void checkLength(Path file, byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      throw new UsageException(
          file + " is over the limit of 2 MiB. Divide its tables among several files.");
    }
    int line = 1;
    int start = 0;
    for (int at = 0; at < bytes.length; at++) {
      if (bytes[at] == '\n' || bytes[at] == '\r') {
        line += bytes[at] == '\n' ? 1 : 0;
        start = at;
      } else if (at - start > MAX_LINE_BYTES) {
        throw new UsageException(
            "%s, line %s is longer than the limit of 256 KiB. Break it into several lines.",
            file, line);
      }
    }
  }

  /** An alias counts as all that it stands for, and a long value as several. */
  static void checkStructure(Path file, Iterable<Event> events) {
    Deque<Open> open = new ArrayDeque<>();
    Map<Anchor, Long> anchored = new HashMap<>();
    long values = 0;
    for (Event event : events) {
      if (event instanceof CollectionStartEvent start) {
        open.push(new Open(start, values++));
      } else if (event instanceof CollectionEndEvent) {
        Open ended = open.pop();
        long size = values - ended.valuesBefore;
        ended.start.getAnchor().ifPresent(anchor -> anchored.put(anchor, size));
      } else if (event instanceof AliasEvent alias) {
        values += anchored.getOrDefault(alias.getAlias(), 1L);
      } else if (event instanceof ScalarEvent scalar) {
        long size = 1L + scalar.getValue().length() / CHARACTERS_PER_VALUE;
        scalar.getAnchor().ifPresent(anchor -> anchored.put(anchor, size));
        values += size;
      }
      if (open.size() > MAX_DEPTH || values > MAX_VALUES) {
        throw new UsageException(
            file
                + ", line "
                + ConfigReader.line(event.getStartMark())
                + (values > MAX_VALUES
                    ? " passes the limit of "
                        + Words.number(MAX_VALUES)
                        + " keys and values, with each alias counted in full. Divide the tables"
                        + " among several files."
                    : " is nested deeper than the limit of "
                        + MAX_DEPTH
                        + " levels. Check its indentation and brackets."));
      }
    }
  }
}

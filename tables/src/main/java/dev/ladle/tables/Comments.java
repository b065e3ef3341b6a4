package dev.ladle.tables;

import java.util.Map;

/**
 * What the source says of a table, and of its columns by their stored names. Each is empty if it
 * says nothing.
 */
public record Comments(String table, Map<String, String> columns) {
  public static final Comments NONE = new Comments("", Map.of());
}

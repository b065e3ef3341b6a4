package dev.ladle.cli.config;

import java.util.List;
import java.util.Map;

/** Options by their longest name, each with its values. An empty list takes a default back. */
public record ConfigFile(Map<String, List<String>> defaults, List<Table> tables) {
  /** An entry under {@code tables}. */
  public record Table(String name, int line, Map<String, List<String>> options) {}
}

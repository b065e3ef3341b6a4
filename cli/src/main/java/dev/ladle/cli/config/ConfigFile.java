package dev.ladle.cli.config;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Options by their longest name, each with its values. An empty list takes a default back. */
public record ConfigFile(Map<String, List<String>> defaults, List<Table> tables) {
  /** An entry under {@code tables}. */
  public record Table(String name, int line, Group group, Map<String, List<String>> options) {
    /** Returns the name that tells it from another group's table. */
    public String label() {
      return group.label(name);
    }

    public boolean isPattern() {
      return options.containsKey(TablePatterns.OPTION);
    }
  }

  /** {@code levels} are the options of its source, of its target, and its own. */
  public record Group(String name, List<Map<String, List<String>>> levels) {
    /** That of the tables at the top level. */
    public static final Group NONE = new Group("", List.of());

    public String label(String table) {
      return name.isEmpty() ? table : name + "/" + table;
    }
  }

  /** Returns what the file says of an entry's tables, and of others too. */
  public List<Map<String, List<String>>> above(Table entry) {
    return Stream.concat(Stream.of(defaults), entry.group.levels.stream()).toList();
  }
}

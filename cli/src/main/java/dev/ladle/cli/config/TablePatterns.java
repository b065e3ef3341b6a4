package dev.ladle.cli.config;

import dev.ladle.cli.command.Values;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.PatternSyntaxException;

/** Puts the tables that match a pattern in the place of its entry. */
public final class TablePatterns {
  public static final String OPTION = "--table-pattern";
  public static final String EXCLUDED = "--exclude-tables";

  /** Lists the tables that an entry's source has. */
  public interface Lister {
    /** Returns nothing if they are unknown, and that is reported in another way. */
    Optional<List<String>> tables(ConfigFile.Table entry) throws IOException;
  }

  private TablePatterns() {}

  /**
   * A table that has an entry of its own, or is a shard of one, or matches an earlier pattern, is
   * left to that.
   */
  public static List<ConfigFile.Table> expand(
      ConfigFile config, Map<String, List<String>> overrides, Lister lister, Reporter reporter)
      throws IOException {
    List<ConfigFile.Table> tables = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (ConfigFile.Table entry : config.tables()) {
      if (!entry.isPattern()) {
        tables.add(entry);
        continue;
      }
      Optional<List<String>> listed = lister.tables(entry);
      List<String> matching =
          listed.orElse(List.of()).stream()
              .filter(name -> takes(config, entry, overrides, name))
              .toList();
      if (matching.isEmpty() && listed.isPresent()) {
        reporter.warning(
            Warning.NO_MATCH,
            "No table matches the pattern %s. Check it, and the account's rights.",
            Words.quoted(entry.label()));
      }
      for (String name : matching) {
        if (!isNamed(name, entry.group(), config) && taken.add(entry.group().label(name))) {
          Map<String, List<String>> options = new LinkedHashMap<>(entry.options());
          options.put("--table", List.of(name));
          tables.add(new ConfigFile.Table(name, entry.line(), entry.group(), options));
        }
      }
      if (tables.size() > ConfigLimits.MAX_TABLES) {
        throw new UsageException(
            "The pattern %s passes the limit of %s. Narrow it.",
            Words.quoted(entry.name()), Words.count(ConfigLimits.MAX_TABLES, "table"));
      }
    }
    return tables;
  }

  /** True if a pattern's entry matches the name, and nothing leaves it out. */
  public static boolean takes(
      ConfigFile config, ConfigFile.Table entry, Map<String, List<String>> overrides, String name) {
    return Glob.matches(entry.name(), name)
        && !isExcluded(name, config.above(entry))
        && !isExcluded(name, List.of(entry.options(), overrides));
  }

  /** True if the file has an entry for the table, or leaves it out on purpose. */
  public static boolean covers(ConfigFile config, String name) {
    return isNamed(name, ConfigFile.Group.NONE, config)
        || isExcluded(name, List.of(config.defaults()))
        || config.tables().stream()
            .anyMatch(entry -> entry.isPattern() && Glob.matches(entry.name(), name));
  }

  private static boolean isNamed(String name, ConfigFile.Group group, ConfigFile config) {
    return config.tables().stream()
        .anyMatch(
            entry ->
                !entry.isPattern()
                    && entry.group().name().equals(group.name())
                    && (entry.name().equals(name)
                        || entry.options().getOrDefault("--shard-tables", List.of()).stream()
                            .anyMatch(regex -> matches(regex, name))));
  }

  private static boolean matches(String regex, String name) {
    try {
      return name.matches(regex);
    } catch (PatternSyntaxException reportedWithItsEntry) {
      return false;
    }
  }

  public static boolean isExcluded(String name, List<Map<String, List<String>>> levels) {
    return levels.stream()
        .flatMap(level -> level.getOrDefault(EXCLUDED, List.of()).stream())
        .flatMap(list -> Values.names(list).stream())
        .anyMatch(pattern -> Glob.matches(pattern, name));
  }
}

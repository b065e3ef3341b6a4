package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.config.ConfigFile;
import dev.ladle.cli.config.TablePatterns;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.tables.manifest.SyncMode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What is said of one table in this run.
 *
 * @param place where it is written, to start an error with
 * @param above the file's levels that speak of other tables too
 * @param own its entry, or the command line if that names it
 * @param overrides the command line, where that speaks of several tables
 */
record TableEntry(
    ConfigFile.Group group,
    String place,
    List<Map<String, List<String>>> above,
    Map<String, List<String>> own,
    Map<String, List<String>> overrides) {
  static TableEntry ofCommandLine(Map<String, List<String>> options) {
    return new TableEntry(ConfigFile.Group.NONE, "", List.of(), options, Map.of());
  }

  String table() {
    return String.join("", own.getOrDefault("--table", List.of()));
  }

  String label() {
    return group.label(table());
  }

  /** Returns the options as they were given, each level overriding the one before. */
  List<Map<String, List<String>>> levels() {
    return levels(mode().orElse(SyncMode.MERGE));
  }

  Optional<SyncMode> mode() {
    return last("--mode").stream()
        .findFirst()
        .map(name -> SyncMode.valueOf(name.toUpperCase(Locale.ROOT)));
  }

  private List<String> last(String option) {
    return Stream.concat(above.stream(), Stream.of(own, overrides))
        .filter(level -> level.containsKey(option))
        .map(level -> requireNonNull(level.get(option)))
        .reduce((first, later) -> later)
        .orElse(List.of());
  }

  /** True unless it is a pattern's entry, which speaks of tables in any mode until it names one. */
  private boolean isOfOneMode() {
    return !own.containsKey(TablePatterns.OPTION) || own.containsKey("--mode");
  }

  /** True if nothing that is said of this table alone needs a merge. */
  boolean mayReplace() {
    return mode().isEmpty()
        && (!isOfOneMode()
            || ModeOptions.unusedIn(SyncMode.REPLACE).stream()
                .allMatch(option -> own.getOrDefault(option, List.of()).isEmpty()));
  }

  /** What is said of several tables does not reach one whose mode or database has no use for it. */
  List<Map<String, List<String>>> levels(SyncMode mode) {
    Set<String> unused = new HashSet<>(ModeOptions.unusedIn(mode));
    // An append table that has a check column keeps to it, unless its own entry says otherwise.
    if (mode == SyncMode.APPEND && !last("--check-column").isEmpty()) {
      unused.add("--changes");
    }
    UnaryOperator<Map<String, List<String>>> usable =
        level -> {
          Map<String, List<String>> rest = new LinkedHashMap<>(level);
          rest.keySet().removeAll(unused);
          if (!above.isEmpty() && namesAnotherLog(level)) {
            rest.remove("--changes");
          }
          return rest;
        };
    return Stream.concat(
            above.stream().map(usable),
            Stream.of(isOfOneMode() ? own : usable.apply(own), usable.apply(overrides)))
        .toList();
  }

  private boolean namesAnotherLog(Map<String, List<String>> level) {
    String changes =
        String.join("", level.getOrDefault("--changes", List.of())).toLowerCase(Locale.ROOT);
    return changes.matches("binlog|wal")
        && last("--connect").stream()
            .anyMatch(
                url ->
                    !Sources.logOf(Sources.login(url, null, null, Map.of()))
                        .equals(Optional.of(changes)));
  }
}

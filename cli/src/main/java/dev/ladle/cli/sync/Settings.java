package dev.ladle.cli.sync;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.ladle.cli.command.Parsers;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.FormatOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.manifest.SyncMode;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Joins the levels at which a table's options are given: what it has stored, a file's top level,
 * its entry, and the command line.
 */
final class Settings {
  static final String UNSET = "--unset";

  /** A later level adds to these, since replacing one would let values through. */
  static final List<String> ADDITIVE = List.of("--mask", "--exclude-columns");

  // One of these at a later level replaces the others.
  private static final List<Set<String>> ALTERNATIVES =
      List.of(
          Set.of("--password", "--password-file", "--password-alias", "-P"),
          Set.of("--as-parquetfile", "--as-orcfile", "--as-avrodatafile", "--as-textfile"));

  /** These find the table, or speak of one run. */
  private static final Set<String> OF_ONE_RUN =
      Set.of(
          "--table",
          "--table-pattern",
          "--exclude-tables",
          "--warehouse-dir",
          "--snapshot-dir",
          "--dt",
          "--force",
          "--full",
          "--allow-discard",
          "--keep-foreign-changes",
          "--keep-dropped-shards",
          "--schema",
          "--verify",
          UNSET);

  /** The partitions themselves show these, and a night goes on as they are. */
  private static final Set<String> OF_THE_FILES =
      Set.of("--period", "--partition-column", "--dt-format", "--table-format");

  /** A table always has one of each. */
  private static final Set<String> NEVER_UNSET = Set.of("--mode", "--deletes", "--time-zone");

  /**
   * Every other option of a table is stored, so a new one needs no word here. Keys are longest
   * names, and values the manual's.
   */
  private static final Map<String, String> STORED = storedOptions();

  private Settings() {}

  private static Map<String, String> storedOptions() {
    CommandSpec logins = Parsers.specOf(new ConnectionOptions());
    CommandSpec formats = Parsers.specOf(new FormatOptions());
    return Parsers.specOf(new TableOptions()).options().stream()
        .filter(
            option -> {
              String name = option.longestName();
              return !OF_ONE_RUN.contains(name)
                  && !OF_THE_FILES.contains(name)
                  && formats.findOption(name) == null
                  && (logins.findOption(name) == null || name.equals("--source-schema"));
            })
        .collect(
            toMap(
                OptionSpec::longestName,
                option ->
                    Stream.of(option.names())
                        .filter(name -> name.startsWith("--"))
                        .findFirst()
                        .orElseThrow()
                        .substring(2)));
  }

  /** Each level overrides the one before. */
  static Map<String, List<String>> join(List<Map<String, List<String>>> levels) {
    Map<String, List<String>> options = new LinkedHashMap<>();
    for (Map<String, List<String>> level : levels) {
      for (Set<String> alternatives : ALTERNATIVES) {
        if (alternatives.stream()
            .map(level::get)
            .anyMatch(values -> values != null && !values.equals(List.of("false")))) {
          options.keySet().removeAll(alternatives);
        }
      }
      entries(level.getOrDefault(UNSET, List.of()))
          .forEach(name -> options.put(toUnset(name), List.of()));
      level.forEach(
          (name, values) ->
              options.put(
                  name,
                  ADDITIVE.contains(name)
                      ? added(options.getOrDefault(name, List.of()), values)
                      : values));
    }
    return options;
  }

  private static String toUnset(String typed) {
    String name = typed.strip().replaceFirst("^--", "");
    if (NEVER_UNSET.contains("--" + name)) {
      throw new UsageException(
          "--unset cannot remove %s, which every table has. Give it another value.", name);
    }
    return optionOf(name)
        .orElseThrow(
            () ->
                new UsageException(
                    "--unset names %s, which is no stored setting. %s",
                    Words.quoted(name),
                    Parsers.nearest(name, STORED.values())
                        .map(near -> "The nearest is " + near + ".")
                        .orElse("ladle status --json shows a table's settings.")));
  }

  private static Optional<String> optionOf(String setting) {
    return STORED.entrySet().stream()
        .filter(option -> option.getValue().equals(setting))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  static Stream<String> entries(List<String> values) {
    return values.stream()
        .flatMap(list -> Stream.of(list.split(",", -1)))
        .filter(entry -> !entry.isBlank());
  }

  static String columnOf(String entry) {
    return entry.replaceFirst("(?s)=.*", "").strip();
  }

  /**
   * An entry for the same column replaces the earlier one. No value takes all back, but empty text
   * does not: it may be an empty variable.
   */
  private static List<String> added(List<String> earlier, List<String> later) {
    List<String> columns = entries(later).map(Settings::columnOf).toList();
    return later.isEmpty()
        ? List.of()
        : Stream.concat(
                entries(earlier)
                    .filter(entry -> columns.stream().noneMatch(columnOf(entry)::equalsIgnoreCase)),
                entries(later))
            .toList();
  }

  static Map<String, List<String>> asOptions(Map<String, List<String>> settings) {
    Map<String, List<String>> options = new LinkedHashMap<>();
    settings.forEach(
        (setting, values) ->
            options.put(
                optionOf(setting)
                    .orElseThrow(
                        () ->
                            new LadleException(
                                "The table has the stored setting %s, which this Ladle does not"
                                    + " know. Upgrade Ladle.",
                                Words.quoted(setting))),
                values));
    return options;
  }

  /**
   * Returns a table's stored settings as the first level, without those that the given options have
   * made pointless.
   */
  static Map<String, List<String>> level(
      Map<String, List<String>> stored, Map<String, List<String>> given) {
    Map<String, List<String>> level = asOptions(stored);
    // A check column that is given now asks for a window.
    if (!given.getOrDefault("--check-column", List.of()).isEmpty()
        && String.join("", level.getOrDefault("--changes", List.of())).equalsIgnoreCase("whole")) {
      level.remove("--changes");
    }
    Map<String, List<String>> all = join(List.of(level, given));
    UnaryOperator<String> value =
        option -> String.join(",", all.getOrDefault(option, List.of())).toLowerCase(Locale.ROOT);
    ModeOptions.unusedIn(
            value.apply("--mode").isEmpty()
                ? SyncMode.MERGE
                : SyncMode.valueOf(value.apply("--mode").toUpperCase(Locale.ROOT)))
        .forEach(level::remove);
    Map.of(
            "--mark",
            value.apply("--when-missing").matches("keep|drop|delete"),
            "--max-deleted",
            value.apply("--when-missing").equals("keep"),
            "--check-column",
            value.apply("--changes").matches("binlog|wal|whole"),
            "--check-unit",
            value.apply("--changes").matches("binlog|wal|whole")
                || !Objects.equals(level.get("--check-column"), all.get("--check-column")),
            "--keep-monthly",
            value.apply("--keep-snapshots").isEmpty(),
            "--hive-metastore",
            Stream.of("--hive-database", "--hive-snapshot-table", "--hive-increment-table")
                .map(value)
                .allMatch(String::isEmpty))
        .forEach(
            (option, pointless) -> {
              if (pointless) {
                level.remove(option);
              }
            });
    return level;
  }

  /**
   * Returns what a table is to remember of its options. Cron starts in another directory, so paths
   * are made absolute.
   */
  static Map<String, List<String>> toStore(Map<String, List<String>> options, Storage storage) {
    Map<String, List<String>> settings = new TreeMap<>();
    options.forEach(
        (option, values) -> {
          boolean off =
              values.stream().allMatch(String::isBlank) || values.equals(List.of("false"));
          // A number of rows is what a refused night tells the user to allow once.
          if (STORED.containsKey(option)
              && !off
              && !(option.equals("--max-deleted") && !values.get(0).contains("%"))) {
            settings.put(
                STORED.get(option),
                switch (option) {
                  case "--mask-key-file", "--increment-dir" ->
                      List.of(storage.resolve(values.get(0)).toString());
                  case "--iceberg-properties" ->
                      List.of(Path.of(values.get(0)).toAbsolutePath().toString());
                  default -> values;
                });
          }
        });
    return settings;
  }

  /** Returns the settings as they would be typed. */
  static String show(Map<String, List<String>> settings) {
    return settings.entrySet().stream()
        .flatMap(
            setting ->
                setting.getValue().stream()
                    .map(
                        value ->
                            "--"
                                + setting.getKey()
                                + (value.equals("true") ? "" : " " + typed(value))))
        .collect(joining(" "));
  }

  /** Returns a value as a shell takes it. */
  static String typed(String value) {
    return value.matches("[\\w.,:/=%+-]+")
        ? value
        : "'" + value.replace("'", "'\\''").replaceAll("\\R", " ") + "'";
  }
}

package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.plan.RememberedSettings;
import dev.ladle.pipeline.plan.TableSettings;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableState;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's options, with what its latest partition remembers beneath them.
 *
 * @param stored what that remembers
 * @param applied those of the stored settings that this run does not give itself
 * @param levels the stored settings, then the options as they were given, and then those that Ladle
 *     chose
 * @param rows how many its latest partition has
 */
record StoredSettings<C>(
    C command,
    TableEntry entry,
    long rows,
    TableSettings settings,
    Map<String, List<String>> stored,
    Map<String, List<String>> applied,
    List<Map<String, List<String>>> levels) {
  /** Stored with an increment directory, which belongs to the table in just this place. */
  private static final String HOME = "snapshot-dir";

  /** What was found of a table. */
  record Found(
      @Nullable Location location,
      @Nullable Manifest latest,
      RememberedSettings settings,
      boolean toWrite,
      boolean isNew) {}

  static <C extends Subcommand> StoredSettings<C> of(
      TableSet<C> tables,
      TableEntry entry,
      Found table,
      Map<String, List<String>> chosen,
      Storage storage) {
    Manifest latest = table.latest;
    Map<String, List<String>> stored = table.settings.values();
    SyncMode mode =
        entry
            .mode()
            .orElseGet(
                () ->
                    Stream.of(chosen, stored)
                        .flatMap(level -> level.getOrDefault("mode", List.of()).stream())
                        .findFirst()
                        .map(name -> SyncMode.valueOf(name.toUpperCase(Locale.ROOT)))
                        .orElse(SyncMode.MERGE));
    List<Map<String, List<String>>> levels =
        Stream.concat(entry.levels(mode).stream(), Stream.of(Settings.asOptions(chosen))).toList();
    Map<String, List<String>> given = Settings.join(levels);
    Map<String, List<String>> options = new LinkedHashMap<>(stored);
    List<String> home = options.remove(HOME);
    List<Map<String, List<String>>> all =
        Stream.concat(Stream.of(Settings.level(options, given)), levels.stream()).toList();
    Map<String, List<String>> settings = Settings.toStore(Settings.join(all), storage);
    Map<String, List<String>> own = Settings.toStore(given, storage);
    Map<String, List<String>> applied = new TreeMap<>(settings);
    applied.entrySet().removeIf(setting -> setting.getValue().equals(own.get(setting.getKey())));
    List<String> here = List.of(String.valueOf(table.location));
    if (home != null
        && !home.equals(here)
        && table.toWrite
        && applied.containsKey("increment-dir")) {
      throw new LadleException(
          "%s was copied or moved from %s, whose increments are in %s. Say where its own are, once,"
              + " with --increment-dir.",
          here.get(0), home.get(0), requireNonNull(applied.get("increment-dir")).get(0));
    }
    if (table.location != null && !settings.getOrDefault("increment-dir", here).equals(here)) {
      settings.put(HOME, here);
    }
    Manifest made = table.settings.manifest();
    Provenance.Source source = made == null ? null : made.provenance().source();
    boolean keyAssumed =
        source != null
            && source.settings() == null
            && stored.equals(TableSettings.of(requireNonNull(made)))
            && applied.remove(TableSettings.KEY) != null;
    boolean asTyped =
        !tables.areNamed()
            && chosen.isEmpty()
            && applied.isEmpty()
            && !keyAssumed
            && levels.stream().noneMatch(level -> level.containsKey(Settings.UNSET));
    return new StoredSettings<>(
        asTyped ? tables.shared() : tables.parser().parse(all),
        entry,
        latest == null ? 0 : latest.rows(),
        new TableSettings(settings, latest == null ? null : latest.identity(), keyAssumed, stored),
        stored,
        applied,
        all);
  }

  /**
   * If the table cannot be read, its own run says why, and stops. {@code recovery} is null for a
   * run that must write nothing.
   */
  static Found find(Supplier<CopyFinder> copy, @Nullable Reporter recovery) throws IOException {
    TableState state;
    try {
      Table table = copy.get().open(Reporter.NONE);
      state = table.state();
      if (recovery != null && table.isInterrupted(state)) {
        table.lock(recovery).close();
        state = table.state();
      }
    } catch (LadleException | IOException | UncheckedIOException unreadable) {
      Tasks.checkNotStopped();
      return new Found(null, null, RememberedSettings.NONE, false, false);
    }
    RememberedSettings settings = RememberedSettings.of(state);
    return new Found(
        state.table().location(),
        state.manifest(),
        settings,
        recovery != null,
        state.isEmpty() && settings.values().isEmpty());
  }

  /**
   * True for a mask or an exclusion that an earlier night has checked, and that may be meant for
   * other tables.
   */
  boolean hides(String column) {
    return Settings.ADDITIVE.stream()
        .flatMap(option -> Settings.entries(stored.getOrDefault(option.substring(2), List.of())))
        .map(Settings::columnOf)
        .anyMatch(column::equals);
  }

  /**
   * Returns the table's night as it was stored, with this command's options for reaching the source
   * and the copy.
   */
  StoredSettings<SyncCommand> asNight(String table, SyncMode mode) {
    Map<String, List<String>> options = new LinkedHashMap<>(Settings.join(levels));
    options.putIfAbsent("--table", List.of(table));
    if (mode == SyncMode.APPEND && options.containsKey("--snapshot-dir")) {
      options.put("--increment-dir", options.get("--snapshot-dir"));
    }
    options.keySet().removeAll(ModeOptions.unusedIn(mode));
    options
        .keySet()
        .removeAll(
            List.of(
                "--dt",
                "--force",
                "--full",
                "--allow-discard",
                "--keep-foreign-changes",
                "--verify",
                Settings.UNSET));
    return new StoredSettings<>(
        new CommandParser<>(SyncCommand::new).parse(List.of(options)),
        entry,
        rows,
        new TableSettings(stored, settings.basis(), settings.keyAssumed(), stored),
        stored,
        Map.of(),
        List.of(options));
  }
}

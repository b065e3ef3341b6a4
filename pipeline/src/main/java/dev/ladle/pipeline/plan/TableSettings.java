package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options that a table remembers from one night to the next, as each commit stores them.
 *
 * @param values by the option's name without its dashes
 * @param basis the version of the table from which omitted options were taken; null if none was
 *     found
 * @param keyAssumed whether the key was taken from a manifest that does not say if the user chose
 *     it
 * @param before what the table remembered when the run began
 */
public record TableSettings(
    Map<String, List<String>> values,
    @Nullable String basis,
    boolean keyAssumed,
    Map<String, List<String>> before) {
  public static final String KEY = "merge-key";

  /** Returns what a partition has stored, or else what the manifest of an earlier release shows. */
  public static Map<String, List<String>> of(Manifest manifest) {
    Provenance made = manifest.provenance();
    Provenance.Source source = made.source();
    if (source == null || made.day() == null) {
      return Map.of();
    }
    return source.settings() != null ? source.settings() : shownBy(made, source);
  }

  private static Map<String, List<String>> shownBy(Provenance made, Provenance.Source source) {
    Map<String, List<String>> settings = new TreeMap<>();
    BiConsumer<String, @Nullable String> one =
        (name, value) -> {
          if (value != null && !value.isEmpty()) {
            settings.put(name, List.of(value));
          }
        };
    BiConsumer<String, Map<String, String>> pairs =
        (name, values) -> {
          if (!values.isEmpty()) {
            settings.put(
                name,
                values.entrySet().stream()
                    .map(pair -> pair.getKey() + "=" + pair.getValue())
                    .toList());
          }
        };
    ColumnChoices choices = source.choices();
    MergeRules rules = made.rules();
    one.accept("mode", made.mode() == SyncMode.MERGE ? null : made.mode().toString());
    one.accept("changes", made.log() == null ? null : "binlog");
    one.accept("where", source.filter());
    one.accept("columns", String.join(",", source.selected()));
    one.accept(
        KEY,
        made.mode() != SyncMode.MERGE
            ? null
            : source.key().stream()
                .filter(name -> !name.equals(source.shardColumn()))
                .collect(joining(",")));
    one.accept("check-column", String.join(",", source.checkColumns()));
    one.accept("check-unit", source.checkUnit());
    if (source.shardColumn() != null) {
      one.accept("shard-column", source.shardColumn());
      one.accept("shard-tables", source.table());
      one.accept("shard-databases", source.database());
    }
    one.accept("exclude-columns", String.join(",", choices.excluded()));
    one.accept("new-columns", choices.ignoresNew() ? "ignore" : null);
    pairs.accept("mask", choices.masks());
    pairs.accept("rename-column", choices.renamed());
    pairs.accept("add-column", choices.added());
    pairs.accept("rule", rules.columnRules());
    one.accept("delete-when", rules.deleteWhen());
    one.accept("change-column", rules.changeColumn());
    one.accept("stamp", rules.stampColumn());
    one.accept("history", rules.history() == null ? null : "true");
    return settings;
  }

  /** They are read before the table is locked, so another run may have changed them since. */
  void checkCurrent(@Nullable LatestSnapshot latest) {
    Manifest manifest = latest == null || latest.source() == null ? null : latest.manifest();
    if (manifest != null
        && !manifest.identity().equals(basis)
        && !withoutKey(of(manifest)).equals(withoutKey(values))) {
      throw new LadleException(
          "%s could not be read when this run began, or has been replaced since, so its stored"
              + " settings were not applied. Run again.",
          requireNonNull(latest).location());
    }
  }

  /**
   * A key that is the table's own is not stored as a choice, so that a new primary key is still
   * noticed.
   */
  public Map<String, List<String>> toStore(SourceTable table) {
    Shard first = table.first();
    return keyAssumed && Relation.names(first.key()).equals(first.relation().naturalKey())
        ? withoutKey(values)
        : values;
  }

  /**
   * Returns those of the settings that protect rows and values, and that {@code manifest}'s rows
   * were not made under.
   */
  public List<String> protectionsMissingFrom(Manifest manifest) {
    Provenance.Source source = manifest.provenance().source();
    Map<String, List<String>> made = of(manifest);
    List<String> missing = new ArrayList<>();
    for (String name : List.of("mask", "exclude-columns")) {
      // An earlier release did not note the entries that are meant for other tables.
      if (source != null
          && source.settings() != null
          && !entries(made, name).containsAll(entries(values, name))) {
        missing.add("--" + name);
      }
    }
    if (manifest.provenance().mode() == SyncMode.MERGE
        && manifest.provenance().rules().whenMissing() == WhenMissing.DELETE
        && entries(values, "deletes").stream().anyMatch(policy -> policy.matches("keep|mark"))) {
      missing.add("--deletes");
    }
    return missing;
  }

  private static List<String> entries(Map<String, List<String>> settings, String name) {
    return settings.getOrDefault(name, List.of()).stream()
        .flatMap(list -> Stream.of(list.split(",", -1)))
        .map(entry -> entry.strip().toLowerCase(Locale.ROOT))
        .toList();
  }

  /** Keeps a change also where no commit of the latest period does. */
  public void remember(SourceTable table, LatestSnapshot latest) throws IOException {
    Map<String, List<String>> now = toStore(table);
    if (!before.isEmpty()
        && !now.equals(keyAssumed && !now.containsKey(KEY) ? withoutKey(before) : before)) {
      RememberedSettings.record(now, latest);
    }
  }

  private static Map<String, List<String>> withoutKey(Map<String, List<String>> settings) {
    Map<String, List<String>> rest = new TreeMap<>(settings);
    rest.remove(KEY);
    return rest;
  }
}

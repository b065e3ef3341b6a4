package dev.ladle.pipeline.erase;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.read.Extractor;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the source still has of the rows to erase. The copy follows the source, so those states
 * stay.
 */
final class PresentRows {
  private static final int MOST_ROWS = 100_000;

  private static final Set<ColumnType.Kind> TEXT =
      Set.of(ColumnType.Kind.STRING, ColumnType.Kind.BINARY);

  /** One row of the source, by common names. */
  private record Row(Map<String, @Nullable Object> values, boolean matches) {}

  private final Subjects subjects;
  private final Set<Row> rows = java.util.concurrent.ConcurrentHashMap.newKeySet();
  private final Set<Row> everStored = java.util.concurrent.ConcurrentHashMap.newKeySet();
  private final Set<Row> unchanged = java.util.concurrent.ConcurrentHashMap.newKeySet();
  private final Map<List<String>, Map<List<@Nullable Object>, Row>> indexes =
      new java.util.concurrent.ConcurrentHashMap<>();
  private final Map<String, String> masks = new HashMap<>();
  private final Set<String> unchangedText = new java.util.concurrent.ConcurrentSkipListSet<>();

  /** The columns that change by themselves, and hold nothing of a person. */
  private final Set<String> stamps = new HashSet<>();

  private final Set<String> ruled = new HashSet<>();

  /** {@code source} is null if the source no longer has the table. */
  PresentRows(
      Subjects subjects, @Nullable SourceTable source, ReadOptions reading, RunContext context)
      throws IOException {
    this.subjects = subjects;
    if (source == null) {
      return;
    }
    Manifest latest = subjects.common().latest();
    masks.putAll(finder(source.first()).rows.masks());
    if (latest.provenance().mode() != SyncMode.APPEND) {
      source.source().checkColumns().forEach(name -> stamps.add(CommonColumns.folded(name)));
    }
    source.mapping().columns().stream()
        .filter(SourceColumn::isVolatile)
        .forEach(column -> stamps.add(CommonColumns.folded(column.name())));
    Map<String, String> rules = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    rules.putAll(latest.provenance().rules().columnRules());
    masks.keySet().stream()
        .filter(
            name ->
                !rules
                    .getOrDefault(name, rules.getOrDefault("*", "replace"))
                    .strip()
                    .equalsIgnoreCase("replace"))
        .forEach(ruled::add);
    for (Shard shard : source.shards()) {
      new Extractor(shard.database(), reading, context)
          .scan(
              shard.selection(),
              shard.mapping(),
              shard.splitBy(reading),
              () -> collector(finder(shard)));
    }
  }

  private Subjects.Finder finder(Shard shard) {
    Manifest latest = subjects.common().latest();
    return subjects.in(latest, shard.mapping().schema(), latest.format());
  }

  private Dataset.Visitor collector(Subjects.Finder finder) {
    return batch -> {
      finder.rows.open(batch::column);
      for (int row = 0; row < batch.size(); row++) {
        boolean matches = finder.matches(row);
        if (matches || finder.hasKnownKey(row)) {
          Map<String, @Nullable Object> values = new HashMap<>();
          for (String column : masks.keySet()) {
            values.put(column, finder.rows.value(column, row));
          }
          if (rows.add(new Row(values, matches)) && rows.size() > MOST_ROWS) {
            throw new LadleException(
                "The source still holds over %s of these rows. Check the condition, or delete them"
                    + " there first.",
                Words.number(MOST_ROWS));
          }
        }
      }
    };
  }

  /** Returns the columns in which the source still has a text that was stored of the person. */
  List<String> unchangedText() {
    return List.copyOf(unchangedText);
  }

  int size() {
    return rows.size();
  }

  /**
   * Counts the rows in which the person is still there, once every stored row has been {@linkplain
   * Comparison compared}. A row that is only linked to the person by a number may be anonymised.
   */
  long unchanged() {
    CommonColumns common = subjects.common();
    boolean namedByText =
        subjects.columns().stream()
            .anyMatch(
                name ->
                    common.all().type(common.all().indexOf(name)).kind() == ColumnType.Kind.STRING);

    return rows.stream()
        .filter(
            row ->
                unchanged.contains(row)
                    || (row.matches && (namedByText || !everStored.contains(row))))
        .count();
  }

  /** Compares the rows of one file with the source's. It serves one thread. */
  final class Comparison {
    private final CommonRows stored;
    private final List<String> compared;
    private final List<String> identity;
    private final Map<List<@Nullable Object>, Row> index;

    Comparison(CommonRows stored) {
      this.stored = stored;
      compared =
          stored.masks().keySet().stream()
              .filter(
                  name ->
                      isAlike(name)
                          && (stored.key().contains(name)
                              || (!stamps.contains(name) && !ruled.contains(name))))
              .sorted()
              .toList();
      identity = stored.key().isEmpty() ? compared : stored.key();
      index =
          identity.isEmpty() || !compared.containsAll(identity)
              ? Map.of()
              : indexes.computeIfAbsent(
                  identity,
                  columns -> {
                    Map<List<@Nullable Object>, Row> byValues = new HashMap<>();
                    rows.forEach(
                        row -> byValues.put(columns.stream().map(row.values::get).toList(), row));
                    return byValues;
                  });
    }

    private boolean isAlike(String column) {
      return Objects.equals(stored.masks().get(column), masks.get(column));
    }

    private @Nullable Row find(int row) {
      return index.isEmpty() ? null : index.get(stored.values(identity, row));
    }

    boolean hasKey(int row) {
      return find(row) != null;
    }

    /**
     * Returns null unless the source has the row as it is here. Otherwise it returns the columns
     * that hold more than the source does, such as one that the source has dropped.
     */
    @Nullable List<String> surplus(int row, boolean matches) {
      Row present = find(row);
      if (present == null) {
        return null;
      }
      everStored.add(present);
      List<String> changed = compared.stream().filter(name -> differs(name, row, present)).toList();
      // A new balance or login time does not make a row anonymous.
      boolean cleared =
          changed.stream()
              .anyMatch(
                  name ->
                      stored.value(name, row) != null
                          && (present.values.get(name) == null
                              || TEXT.contains(stored.type(name).kind())));
      List<String> sameText =
          compared.stream()
              .filter(
                  name ->
                      !changed.contains(name)
                          && stored.type(name).kind() == ColumnType.Kind.STRING
                          && stored.value(name, row) != null)
              .toList();
      if (matches) {
        unchangedText.addAll(sameText);
      }
      boolean hasAddress =
          sameText.stream()
              .anyMatch(
                  name ->
                      !stored.key().contains(name)
                          && String.valueOf(stored.value(name, row)).contains("@"));
      if (matches && (changed.isEmpty() || (present.matches && (!cleared || hasAddress)))) {
        unchanged.add(present);
      }
      return !changed.isEmpty()
          ? null
          : stored.masks().keySet().stream()
              .filter(
                  name ->
                      !stamps.contains(name)
                          && stored.value(name, row) != null
                          && differs(name, row, present))
              .toList();
    }

    private boolean differs(String column, int row, Row present) {
      return !isAlike(column)
          || !Objects.equals(stored.value(column, row), present.values.get(column));
    }
  }
}

package dev.ladle.merger.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.condition.Literals;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.sort.MergeSizing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Night after night against a sorted map, with sizes so small that every path of the sort is taken.
 */
class MergerTest {
  private static final Schema SCHEMA =
      Schema.parse("shop string, id int, amount bigint, note string");
  private static final List<String> KEY = List.of("shop", "id");
  private static final List<MergeInput.Role> ROLES = List.of(MergeInput.Role.values());
  private static final String GONE = "gone";
  private static final Comparator<Id> KEY_ORDER =
      Comparator.comparing(Id::shop, Comparator.nullsFirst(Comparator.<String>naturalOrder()))
          .thenComparing(Id::id, Comparator.nullsFirst(Comparator.<Integer>naturalOrder()));

  private record Directory(Location root) implements Workspace {
    @Override
    public Location directory() throws IOException {
      return scratch("files");
    }

    @Override
    public Location scratch(String name) throws IOException {
      root.child(name).makeDirectories();
      return root.child(name);
    }
  }

  private record Id(String shop, Integer id) {}

  private record Row(Id id, Long amount, String note, String gone) {
    List<Object> values() {
      return Arrays.asList(id.shop, id.id, amount, note, gone);
    }
  }

  /** Counts the phases and their tasks, to show that the sizes had their effect. */
  private static final class Watcher implements Reporter, Engine {

    final Map<String, Integer> mostTasks = new HashMap<>();
    long keptFiles;
    private String phase = "";

    @Override
    public void notice(String message) {}

    @Override
    public void warning(Warning code, String message) {
      throw new AssertionError(message);
    }

    @Override
    public Progress progress(String name, long expectedRows) {
      phase = name;
      return rows -> {};
    }

    @Override
    public <R> List<R> run(List<? extends Task<R>> tasks, int atOnce, Attempt here)
        throws IOException {
      mostTasks.merge(phase, tasks.size(), Math::max);
      keptFiles += tasks.stream().filter(KeepFileTask.class::isInstance).count();
      return Engine.THREADS.run(tasks, atOnce, here);
    }
  }

  @TempDir Path directory;
  private final Watcher watcher = new Watcher();
  private int written;

  @Test
  void everyNightEqualsTheModel() throws IOException {
    for (int seed = 0; seed < 24; seed++) {
      nights(seed);
    }
    assertThat(watcher.mostTasks.get("Merging sorted runs")).isGreaterThan(2);
    assertThat(watcher.mostTasks.get("Merging")).isGreaterThan(3);
    assertThat(watcher.keptFiles).isGreaterThan(3);
  }

  private void nights(int seed) throws IOException {
    Random random = new Random(seed);
    FileFormat format = seed % 3 == 0 ? Formats.text(TextLayout.DEFAULT) : Formats.PARQUET;
    boolean ordered = seed % 4 == 1;
    MergeSpec rules =
        new MergeSpec(
            KEY,
            ordered ? "amount" : null,
            true,
            false,
            MergeRules.PLAIN.withMarks(Map.of(GONE, "Y")));
    TreeMap<Id, Row> model = new TreeMap<>(KEY_ORDER);
    MergeBase base = null;
    for (int night = 0; night < 4; night++) {
      Map<Id, Row> before = new HashMap<>(model);
      List<MergeInput> layers = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        MergeInput.Role role =
            base == null && layers.isEmpty()
                ? MergeInput.Role.ROWS
                : ROLES.get(random.nextInt(ROLES.size()));
        List<Row> rows =
            randomRows(random, ordered && role.hasRows() && role != MergeInput.Role.TABLE_ROWS);
        rows.forEach(row -> apply(model, role, row, ordered));
        layers.add(
            new MergeInput(
                write(
                    rows, role.hasRows() ? SCHEMA : new Key(SCHEMA, KEY).schema(), format, random),
                role));
      }
      MergeSizing sizing =
          new MergeSizing(
              2,
              new BatchLimit(8 + random.nextInt(40), 1 << 20),
              2 + random.nextInt(3),
              500 + random.nextInt(4000));

      MergeResult merged =
          new Merger(RunContext.of(watcher, watcher), sizing)
              .merge(base, layers, rules, new Directory(newLocation()), PartNames.MERGED_TEXT);
      assertThat(merged.counts().inserted())
          .as("seed %d, night %d", seed, night)
          .isEqualTo(model.keySet().stream().filter(id -> !before.containsKey(id)).count());
      base = new MergeBase(merged.data(), merged.rules());
      assertThat(read(base.data()))
          .as("seed %d, night %d", seed, night)
          .isEqualTo(model.values().stream().map(row -> row.values().toString()).toList());
      assertThat(base.data().sortedBy()).isEqualTo(KEY);
      if (random.nextBoolean()) {
        // The same rows in many small row groups, as a large snapshot has them.
        base =
            new MergeBase(
                write(new ArrayList<>(model.values()), base.data().schema(), format, random),
                base.rules());
      }
    }
  }

  private static void apply(Map<Id, Row> model, MergeInput.Role role, Row row, boolean ordered) {
    Comparator<Long> amounts = Comparator.nullsFirst(Comparator.naturalOrder());
    switch (role) {
      case ROWS, TABLE_ROWS ->
          model.merge(
              row.id,
              row,
              (old, fresh) ->
                  ordered && amounts.compare(old.amount, fresh.amount) > 0
                      ? new Row(old.id, old.amount, old.note, null)
                      : fresh);
      case CORRECTIONS ->
          model.merge(
              row.id,
              row,
              (old, fresh) ->
                  ordered && amounts.compare(old.amount, fresh.amount) > 0
                      ? old
                      : new Row(old.id, fresh.amount, fresh.note, old.gone));
      case DELETE_KEYS -> model.remove(row.id);
      case MARK_KEYS ->
          model.computeIfPresent(row.id, (id, old) -> new Row(id, old.amount, old.note, "Y"));
    }
  }

  private static List<Row> randomRows(Random random, boolean repeatKeys) {
    List<Row> rows = new ArrayList<>();
    Set<Id> seen = new HashSet<>();
    int lowest = random.nextInt(100) - 50;
    int spread = 1 + random.nextInt(100);
    for (int left = random.nextInt(8) == 0 ? 0 : random.nextInt(300); left > 0; left--) {
      Id id =
          new Id(
              Arrays.asList(null, "", "a", "é").get(random.nextInt(4)),
              random.nextInt(30) == 0 ? null : lowest + random.nextInt(spread));
      if (seen.add(id) || repeatKeys) {
        rows.add(
            new Row(
                id,
                random.nextInt(5) == 0 ? null : (long) random.nextInt(4),
                random.nextBoolean() ? null : "n" + random.nextInt(1000),
                null));
      }
    }
    if (random.nextBoolean()) {
      rows.sort(Comparator.comparing(Row::id, KEY_ORDER));
    }
    return rows;
  }

  private Dataset write(List<Row> rows, Schema schema, FileFormat format, Random random)
      throws IOException {
    PartSpec spec = new PartSpec(newLocation(), format, schema, KEY);
    spec.directory().makeDirectories();
    List<Part> parts = new ArrayList<>();
    for (int at = 0; at < rows.size(); ) {
      try (PartWriter out = new PartWriter(spec, ".part-" + at)) {
        for (int groups = 1 + random.nextInt(6); groups > 0 && at < rows.size(); groups--) {
          int end = Math.min(rows.size(), at + 1 + random.nextInt(25));
          out.writeGroup(batch(rows.subList(at, end), schema));
          at = end;
        }
        parts.add(out.finish());
      }
    }
    return PartAssembler.keepApart(spec, parts, "part-");
  }

  private static Batch batch(List<Row> rows, Schema schema) {
    Batch batch = new Batch(schema);
    for (Row row : rows) {
      for (int column = 0; column < schema.size(); column++) {
        String text = Objects.toString(row.values().get(column), null);
        batch
            .column(column)
            .addFrom(Constant.of(schema, schema.name(column), text, "test").value(), 0);
      }
    }
    return batch;
  }

  private static List<String> read(Dataset data) throws IOException {
    List<String> rows = new ArrayList<>();
    for (DataFile file : data.files()) {
      try (BatchReader in = data.read(file)) {
        for (Batch batch = in.next(); batch != null; batch = in.next()) {
          for (int row = 0; row < batch.size(); row++) {
            rows.add(new Literals(data.format()).show(batch, row).toString());
          }
        }
      }
    }
    return rows;
  }

  private Location newLocation() {
    return new LocalLocation(directory.resolve("data" + written++));
  }
}

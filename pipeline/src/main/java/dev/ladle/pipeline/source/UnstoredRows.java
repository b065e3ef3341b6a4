package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Renamer;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Finds the source's rows that no partition of an append table holds. It goes by their values and
 * not by a key, which a table that was emptied gives out again. Rows that repeat count as often as
 * they occur.
 *
 * @param renamed the new name of each column that has had one since the latest partition
 */
public record UnstoredRows(
    SourceTable table,
    Table stored,
    Map<String, String> renamed,
    Workspace files,
    RunContext context) {
  /**
   * Returns those of the rows that {@code others} lacks, when both are compared in these columns.
   */
  public Dataset without(Dataset rows, Dataset others, List<String> columns) throws IOException {
    return difference(rows, others, columns).unstored;
  }

  /** The source's rows that are not stored, and how many stored ones the source lacks. */
  public record Difference(Dataset unstored, long onlyStored) {}

  private Difference difference(Dataset rows, Dataset others, List<String> columns)
      throws IOException {
    if (others.rows() == 0 || rows.rows() == 0) {
      return new Difference(rows, others.rows());
    }
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(files.aside().directory(), rows.format(), rows.schema(), List.of()))) {
      new RowDiff(rows.schema(), columns, context, files.aside().directory())
          .run(
              others,
              rows,
              new RowDiff.Listener() {
                @Override
                public void added(Batch added, int row) throws IOException {
                  out.add(added, row);
                }
              });
      Dataset unstored = out.finish();
      return new Difference(unstored, others.rows() - (rows.rows() - unstored.rows()));
    }
  }

  /** Returns the columns that each read gives alike. */
  public List<String> steadyColumns(Schema rows) {
    return table.mapping().columns().stream()
        .filter(column -> !column.isVolatile() && rows.indexOf(column.name()) >= 0)
        .map(SourceColumn::name)
        .toList();
  }

  public Dataset among(Dataset rows) throws IOException {
    return compare(rows, steadyColumns(rows.schema()), stored.state().readFinished().values())
        .unstored;
  }

  /** Compares the rows with some partitions, in those of the columns that all of them have. */
  public Difference compare(Dataset rows, List<String> wanted, Collection<PeriodPartition> places)
      throws IOException {
    Manifest latest = stored.state().manifest();
    if (latest == null) {
      return new Difference(rows, 0);
    }
    List<String> columns = new ArrayList<>(wanted);
    Map<Dataset, Renamer> partitions = new LinkedHashMap<>();
    for (PeriodPartition place : places) {
      Partition partition =
          stored.read(place).orElseThrow(() -> SourceTable.notMadeBySync(place.location()));
      Manifest own = partition.manifest();
      Map<String, String> inLatest = own.namesIn(latest);
      Map<String, String> names =
          own.schema().names().stream()
              .collect(
                  toMap(
                      name -> name,
                      name ->
                          renamed.getOrDefault(
                              inLatest.getOrDefault(name, name),
                              inLatest.getOrDefault(name, name))));
      if (own.rows() > 0) {
        columns.retainAll(
            own.schema().names().stream()
                .filter(
                    name ->
                        isComparable(
                            own, name, requireNonNull(names.get(name)), latest, rows.schema()))
                .map(names::get)
                .toList());
        partitions.put(partition.data(), new Renamer(names));
      }
    }
    if (columns.isEmpty()) {
      throw new LadleException(
          "The partitions of %s have no column in common with the source, so it cannot be told"
              + " which rows they lack. Start a new directory.",
          stored);
    }
    Schema compared = new Key(rows.schema(), columns).schema();
    try (ScratchWriter out =
        new ScratchWriter(
            new PartSpec(
                files.aside().directory(),
                Formats.DEFAULT.withInt96Zone(rows.format().int96Zone()),
                compared,
                List.of()))) {
      for (Map.Entry<Dataset, Renamer> partition : partitions.entrySet()) {
        Projection shown =
            new Projection(partition.getValue().schema(partition.getKey().schema()), compared);
        partition
            .getKey()
            .forEach(
                batch -> {
                  Batch values = shown.apply(batch.size(), batch::column);
                  for (int row = 0; row < values.size(); row++) {
                    out.add(values, row);
                  }
                });
      }
      return difference(rows, out.finish(), columns);
    }
  }

  private boolean isComparable(
      Manifest own, String column, String name, Manifest latest, Schema rows) {
    ColumnChoices now = table.source().choices();
    Optional<String> mask = now.maskOf(now.sourceName(name)).or(() -> now.maskOf(name));
    return rows.indexOf(name) >= 0
        && !own.sourceName(column).isEmpty()
        && latest.schema().names().stream()
            .anyMatch(other -> own.isSameColumn(column, latest, other))
        && own.maskOf(column).equals(mask)
        && Objects.equals(own.choices().added().get(column), now.added().get(name))
        && (mask.isEmpty() || Objects.equals(own.choices().maskKey(), now.maskKey()))
        && Projection.widens(
            own.schema().type(own.schema().indexOf(column)), rows.type(rows.indexOf(name)));
  }
}

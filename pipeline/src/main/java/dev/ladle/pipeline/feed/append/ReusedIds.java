package dev.ladle.pipeline.feed.append;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.plan.ColumnChanges;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a table that is appended by id was emptied, and gives its ids to other rows.
 */
record ReusedIds(ChangeFeed.Request reading, LatestSnapshot latest) {
  private static final int IDS_COMPARED = 100;

  /** How many of the source's rows equal those that are stored under their ids. */
  private enum Likeness {
    ALL,
    SOME,
    NONE,
    UNKNOWN
  }

  /**
   * Returns the shards in which that is so. It fails for them, unless the user has said what to do.
   */
  List<String> find() throws IOException {
    Map<String, Provenance.IdRange> copied =
        requireNonNullElse(latest.published().provenance().ids(), Map.of());
    List<String> shards = new ArrayList<>();
    for (Shard shard : reading.timing().force() ? List.<Shard>of() : reading.table().shards()) {
      String upTo = copied.getOrDefault(shard.id(), new Provenance.IdRange(null, null)).upTo();
      if (upTo == null) {
        continue;
      }
      boolean emptied = reading.table().mayHaveBeenEmptied(shard, latest.source());
      // Every row that it now has is new, so counting anew can neither lose nor repeat one.
      if (emptied
          && !shard
              .database()
              .metadata()
              .exists(shard.within(new Provenance.IdRange(null, upTo)))) {
        shards.add(shard.id());
        continue;
      }
      String sign = sign(shard, new BigInteger(upTo), emptied);
      if (sign != null && !reading.timing().full()) {
        throw new LadleException(
            "%s. If the table was emptied and counts anew, run ladle sync once with --full; if only"
                + " its newest rows were deleted or changed, with --force.",
            sign);
      } else if (sign != null) {
        shards.add(shard.id());
      }
    }
    return shards;
  }

  private @Nullable String sign(Shard shard, BigInteger upTo, boolean emptied) throws IOException {
    SourceColumn counter = requireNonNull(shard.counter());
    BigInteger greatest =
        shard
            .database()
            .watermarks()
            .counter(counter)
            .greatest(Selection.all(shard.relation()))
            .map(BigInteger::new)
            .orElse(null);
    if (greatest != null && greatest.compareTo(upTo) < 0) {
      return counter.name()
          + " reaches only "
          + greatest
          + " in "
          + shard.relation().name()
          + ", and rows up to "
          + upTo
          + " are copied already";
    }
    List<Partition> newest = new ArrayList<>();
    AppendedPartitions.newestFirst(
        latest.table(),
        (place, partition) -> {
          Provenance.IdRange range =
              requireNonNullElse(partition.provenance().ids(), Map.<String, Provenance.IdRange>of())
                  .get(shard.id());
          if (range != null && !Objects.equals(range.after(), range.upTo())) {
            newest.add(partition);
          }
          return range != null && newest.isEmpty();
        });
    Likeness found =
        greatest == null || newest.isEmpty()
            ? Likeness.UNKNOWN
            : compare(shard, newest.get(0), upTo);
    String ids =
        " under the newest values of " + counter.name() + " that are copied already, up to " + upTo;
    return found == Likeness.NONE
        ? shard.relation().name() + " has other rows" + ids
        : emptied && found != Likeness.ALL
            ? shard.relation().name()
                + " was truncated, rebuilt or swapped, and may have other rows"
                + ids
            : null;
  }

  private Likeness compare(Shard shard, Partition partition, BigInteger upTo) throws IOException {
    SourceTable table = new SourceTable(List.of(shard), reading.table().source());
    String id = requireNonNull(shard.counter()).name();
    ColumnChanges changes =
        new ColumnChanges(
            partition.manifest().schema(),
            partition.provenance().source(),
            table.schema(),
            table.key(),
            reading.columns());
    Schema stored = partition.manifest().schema();
    Schema read = table.inLayout(partition.manifest().layout()).schema();
    Provenance.Source was = requireNonNull(partition.provenance().source());
    // A column that was altered or masked since differs in every row, and so proves nothing.
    Schema alike =
        new Schema(
            read.columns().stream()
                .filter(
                    column ->
                        stored.indexOf(column.name()) >= 0
                            && changes.readsAlike(column.name())
                            && was.choices()
                                .maskOf(column.name())
                                .equals(table.source().choices().maskOf(column.name()))
                            && (column.name().equals(id)
                                || column.name().equals(was.shardColumn())
                                || table
                                    .schema()
                                    .columns()
                                    .contains(stored.columns().get(stored.indexOf(column.name())))
                                || Objects.equals(
                                    was.mysqlTypes().get(column.name()),
                                    table.source().mysqlTypes().get(column.name()))))
                .toList());
    List<String> key = Stream.concat(Stream.ofNullable(was.shardColumn()), Stream.of(id)).toList();
    if (alike.indexOf(id) < 0
        || key.containsAll(alike.names())
        || !Objects.equals(was.timeZone(), table.source().timeZone())) {
      return Likeness.UNKNOWN;
    }
    Location scratch = TemporaryFiles.directory("ladle-ids-");
    try {
      Provenance.IdRange newest =
          new Provenance.IdRange(
              upTo.subtract(BigInteger.valueOf(IDS_COMPARED)).toString(), upTo.toString());
      SourceTable narrow =
          table.mapped(
              mapping ->
                  mapping.withColumns(
                      mapping.columns().stream()
                          .filter(column -> alike.indexOf(column.name()) >= 0)
                          .toList()));
      Dataset fresh =
          new Verifier(
                  narrow.inLayout(partition.manifest().layout()),
                  reading.reading(),
                  reading.context().local())
              .fetch(partition, each -> each.within(newest), scratch.child("source"));
      RowDiff diff = new RowDiff(alike, key, reading.context().local(), scratch.child("diff"));
      DiffSummary found =
          diff.run(
                  withIdsOf(fresh, partition.data(), id, scratch.child("stored")),
                  fresh,
                  new DiffSummary(diff, fresh.format()))
              .listeners()
              .get(0);
      long same = fresh.rows() - found.count("changed") - found.count("added");
      return found.count("changed") == 0
          ? (same > 0 ? Likeness.ALL : Likeness.UNKNOWN)
          : same > 0 ? Likeness.SOME : Likeness.NONE;
    } finally {
      scratch.delete();
    }
  }

  /** Spares the comparison a sort of the whole partition. */
  private static Dataset withIdsOf(Dataset fresh, Dataset stored, String id, Location directory)
      throws IOException {
    Set<String> ids = new HashSet<>();
    fresh.forEach(
        rows ->
            IntStream.range(0, rows.size())
                .forEach(
                    row ->
                        ids.add(ValuePrinter.show(rows.column(rows.schema().indexOf(id)), row))));
    directory.makeDirectories();
    try (ScratchWriter out =
        new ScratchWriter(new PartSpec(directory, fresh.format(), stored.schema(), List.of()))) {
      int column = stored.schema().indexOf(id);
      stored.forEach(
          rows -> {
            for (int row = 0; row < rows.size(); row++) {
              if (ids.contains(ValuePrinter.show(rows.column(column), row))) {
                out.add(rows, row);
              }
            }
          });
      return out.finish();
    }
  }
}

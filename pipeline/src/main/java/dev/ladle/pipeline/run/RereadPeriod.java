package dev.ladle.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.pipeline.plan.ColumnChanges;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Joins a new read of an append table's period with its partition, so that no row is lost or
 * doubled.
 */
record RereadPeriod(Night night, SyncPeriod period, Partition earlier, Workspace write) {
  /** All the partition's rows, and how many of them are new or have new values. */
  record Joined(Dataset rows, long added, long changed, boolean reusedKeys) {}

  /**
   * The rows that the source no longer has stay, since such tables are purged and their copy is
   * not.
   *
   * @param restarted whether the table's ids have begun anew
   */
  Joined join(Dataset fresh, boolean restarted) throws IOException {
    SourceTable table = night.table();
    int threads = night.context().threads();
    ColumnChanges changes =
        new ColumnChanges(
            earlier.manifest().schema(),
            requireNonNull(earlier.provenance().source()),
            table.schema(),
            table.key(),
            night.seen().columns());
    Dataset stored = changes.clean(earlier.data(), write.scratch("cleaned"), threads);
    List<String> unfit =
        stored.schema().names().stream()
            .filter(
                name ->
                    fresh.schema().indexOf(name) >= 0
                        && !new FileLayout(
                                stored.format(), new Key(stored.schema(), List.of(name)).schema())
                            .fitsByName(night.shape().snapshot()))
            .toList();
    List<String> alike =
        table.schema().names().stream()
            .filter(
                name ->
                    stored.schema().indexOf(name) >= 0
                        && !unfit.contains(name)
                        && changes.readsAlike(name)
                        && !mayHaveLostInfinity(name))
            .toList();
    if (alike.isEmpty()) {
      throw new LadleException(
          "No column of %s is stored as it is now read, so its rows cannot be told from new ones."
              + " Read it anew with --dt %s --full.",
          earlier.location(), period);
    }
    Dataset old =
        unfit.isEmpty()
            ? stored
            : FormatConverter.project(
                stored,
                new FileLayout(working(stored), FileLayout.of(stored).without(unfit).schema()),
                write.scratch("fitting"),
                threads);
    // The stored rows are the only copy of a column that the source has dropped.
    List<String> dropped =
        old.schema().names().stream().filter(name -> table.schema().indexOf(name) < 0).toList();
    boolean keepsDropped = holdsValues(old, dropped);
    Schema all =
        fresh.format().matchesColumnsByName() && keepsDropped
            ? Projection.union(fresh.schema(), old.schema(), earlier.location().toString())
            : fresh.schema();
    FileLayout layout = new FileLayout(fresh.format(), all);
    boolean reusedKeys =
        restarted || earlier.provenance().hasReusedKeys() || wasEmptied(old, fresh, alike);
    List<String> identity = reusedKeys ? alike : identity(alike);
    try (ScratchWriter gone =
            new ScratchWriter(new PartSpec(write.scratch("gone"), working(fresh), all, List.of()));
        ScratchWriter present =
            new ScratchWriter(
                new PartSpec(write.scratch("present"), working(fresh), all, List.of()))) {
      RereadRows pairs = new RereadRows(all, alike, dropped, gone, keepsDropped ? present : null);
      new RowDiff(all, identity, night.context(), write.scratch("diff")).run(old, fresh, pairs);
      Dataset kept =
          period.isUnstamped() && !reusedKeys
              ? withoutStamped(gone.finish(), identity)
              : gone.finish();
      if (kept.rows() > 0 && !unfit.isEmpty()) {
        throw new LadleException(
            "%s has other types than the table now has in %s, and holds %s that the source lacks."
                + " Move it away, or give those up with --dt %s --full.",
            earlier.location(), String.join(", ", unfit), Words.count(kept.rows(), "row"), period);
      }
      if (kept.rows() == 0 && !keepsDropped) {
        return new Joined(fresh, pairs.added, pairs.changed, reusedKeys);
      }
      List<DataFile> files =
          new ArrayList<>(
              keepsDropped
                  ? rewritten(present.finish(), layout, write.scratch("stored"), fresh)
                  : fresh.files());
      if (kept.rows() > 0) {
        files.addAll(rewritten(kept, layout, write.scratch("kept"), fresh));
      }
      return new Joined(
          new Dataset(fresh.directory(), layout.format(), all, files, List.of(), false),
          pairs.added,
          pairs.changed,
          reusedKeys);
    }
  }

  private static FileFormat working(Dataset rows) {
    return Formats.DEFAULT.withInt96Zone(rows.format().int96Zone());
  }

  /**
   * The catalog shows a TRUNCATE and a rebuild alike, but a rebuild leaves most rows as they were.
   */
  private boolean wasEmptied(Dataset old, Dataset fresh, List<String> alike) throws IOException {
    SourceTable table = night.table();
    if (table.shards().stream()
        .noneMatch(shard -> table.mayHaveBeenEmptied(shard, earlier.provenance().source()))) {
      return false;
    }
    RowDiff diff =
        new RowDiff(
            new Key(fresh.schema(), alike).schema(),
            List.of(),
            night.context(),
            write.aside().directory());
    long gone =
        diff.run(old, fresh, new DiffSummary(diff, fresh.format()))
            .listeners()
            .get(0)
            .count("removed");
    return 2 * gone > old.rows();
  }

  /** Returns the columns by which a stored row and a new one are the same row. */
  private List<String> identity(List<String> alike) {
    SourceTable table = night.table();
    if (table.key().isEmpty() || !alike.containsAll(table.key())) {
      return alike;
    }
    // A key that is given to another row comes with another time of creation.
    Stream<String> times =
        table.first().checks().columns().stream()
            .filter(column -> !period.isUnstamped())
            .map(SourceColumn::name)
            .filter(alike::contains);
    return Stream.concat(table.key().stream(), times).distinct().toList();
  }

  /**
   * An earlier release stored NULL for it, so such a column cannot tell a stored row from a new
   * one.
   */
  private boolean mayHaveLostInfinity(String name) {
    SourceTable table = night.table();
    LatestSnapshot stored =
        new LatestSnapshot(
            night.target().snapshots(),
            night.target().snapshots().place(night.shape().layout(), period),
            earlier.manifest());
    return table.shards().stream()
        .anyMatch(
            shard ->
                !stored.lostInfinity(shard).equals(Sql.FALSE)
                    && shard.hasRows(
                        shard
                            .within(period, earlier.provenance().ids())
                            .condition()
                            .and(
                                shard
                                    .database()
                                    .metadata()
                                    .infinite(shard.relation().find(name).stream().toList()))));
  }

  /** A row that has got its stamp since is in a later partition now, and must not stay here too. */
  private Dataset withoutStamped(Dataset gone, List<String> identity) throws IOException {
    List<String> key =
        identity.stream()
            .filter(name -> !night.table().source().checkColumns().contains(name))
            .toList();
    List<Partition> later = new ArrayList<>();
    AppendedPartitions.newestFirst(
        night.target().snapshots(),
        (place, partition) -> {
          if (partition.provenance().finishedAt().isAfter(earlier.provenance().finishedAt())
              && partition.manifest().layout().fitsByName(night.shape().snapshot())) {
            later.add(partition);
          }
          return gone.rows() > 0 && !key.isEmpty();
        });
    Dataset rest = gone;
    for (Partition partition : gone.rows() == 0 || key.isEmpty() ? List.<Partition>of() : later) {
      try (ScratchWriter out =
          new ScratchWriter(
              new PartSpec(
                  write.scratch("unstamped-" + UUID.randomUUID()),
                  gone.format(),
                  gone.schema(),
                  List.of()))) {
        new RowDiff(gone.schema(), key, night.context(), write.scratch("diff-" + UUID.randomUUID()))
            .run(
                rest,
                partition.data(),
                new RowDiff.Listener() {
                  @Override
                  public void removed(Batch rows, int row, boolean repeated) throws IOException {
                    out.add(rows, row);
                  }
                });
        rest = out.finish();
      }
    }
    return rest;
  }

  private List<DataFile> rewritten(
      Dataset rows, FileLayout layout, Location scratch, Dataset beside) throws IOException {
    return FormatConverter.transform(
            rows,
            new Projection(rows.schema(), layout.schema()),
            layout.format(),
            scratch,
            night.context().threads())
        .moveTo(beside.directory())
        .files();
  }

  /** Text keeps the place of a dropped column for ever, so having the column says nothing. */
  private static boolean holdsValues(Dataset data, List<String> columns) throws IOException {
    for (DataFile file : columns.isEmpty() ? List.<DataFile>of() : data.files()) {
      try (BatchReader in = data.read(file)) {
        for (Batch rows = in.next(); rows != null; rows = in.next()) {
          for (String name : columns) {
            Vector values = rows.column(rows.schema().indexOf(name));
            if (!IntStream.range(0, rows.size()).allMatch(values::isNull)) {
              return true;
            }
          }
        }
      }
    }
    return false;
  }
}

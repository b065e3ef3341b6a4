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
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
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

/**
 * Joins a new read of an append table's period with its partition, so that no row is lost or
 * doubled.
 */
record RereadPeriod(Night night, SyncPeriod period) {
  /** The rows that the source no longer has stay, since logs are purged and their copy is not. */
  Dataset join(Dataset fresh, Partition earlier, Workspace write) throws IOException {
    SourceTable table = night.table();
    ColumnChanges changes =
        new ColumnChanges(
            earlier.manifest().schema(),
            requireNonNull(earlier.provenance().source()),
            table.schema(),
            table.key(),
            night.seen().columns());
    Dataset old =
        changes.clean(earlier.data(), write.scratch("cleaned"), night.context().threads());
    if (!new FileLayout(
            old.format(),
            new Key(
                    old.schema(),
                    fresh.schema().names().stream()
                        .filter(name -> old.schema().indexOf(name) >= 0)
                        .toList())
                .schema())
        .fitsByName(night.shape().snapshot())) {
      throw new LadleException(
          "%s has other types than the table now has, so its rows cannot be told from new ones."
              + " Read it anew with --dt %s --full.",
          earlier.location(), period);
    }
    List<String> alike =
        table.schema().names().stream()
            .filter(
                name ->
                    old.schema().indexOf(name) >= 0
                        && changes.readsAlike(name)
                        && !mayHaveLostInfinity(name, earlier))
            .toList();
    if (alike.isEmpty()) {
      throw new LadleException(
          "No column of %s is stored as it is now read, so its rows cannot be told from new ones."
              + " Read it anew with --dt %s --full.",
          earlier.location(), period);
    }
    boolean byKey = !table.key().isEmpty() && alike.containsAll(table.key());
    // The stored rows are the only copy of a column that the source has dropped.
    boolean storedRowsWin =
        holdsValues(
            old,
            old.schema().names().stream()
                .filter(name -> table.schema().indexOf(name) < 0)
                .toList());
    Schema all =
        fresh.format().matchesColumnsByName() && storedRowsWin
            ? Projection.union(fresh.schema(), old.schema(), earlier.location().toString())
            : fresh.schema();
    FileLayout layout = new FileLayout(fresh.format(), all);

    try (ScratchWriter others =
        new ScratchWriter(
            new PartSpec(
                write.scratch("others"),
                Formats.DEFAULT.withInt96Zone(fresh.format().int96Zone()),
                all,
                List.of()))) {
      new RowDiff(all, byKey ? table.key() : alike, night.context(), write.scratch("diff"))
          .run(
              old,
              fresh,
              new RowDiff.Listener() {
                @Override
                public void removed(Batch rows, int row, boolean repeated) throws IOException {
                  if (!storedRowsWin && !(repeated && byKey)) {
                    others.add(rows, row);
                  }
                }

                @Override
                public void added(Batch rows, int row) throws IOException {
                  if (storedRowsWin) {
                    others.add(rows, row);
                  }
                }
              });
      Dataset extra =
          period.isUnstamped() && !storedRowsWin
              ? withoutStamped(others.finish(), byKey ? table.key() : alike, earlier, write)
              : others.finish();
      if (extra.rows() == 0 && !storedRowsWin) {
        return fresh;
      }
      List<DataFile> files =
          new ArrayList<>(
              storedRowsWin
                  ? rewritten(old, layout, write.scratch("stored"), fresh)
                  : fresh.files());
      if (extra.rows() > 0) {
        files.addAll(rewritten(extra, layout, write.scratch("kept"), fresh));
      }
      return new Dataset(fresh.directory(), layout.format(), all, files, List.of(), false);
    }
  }

  /**
   * An earlier release stored NULL for it, so such a column cannot tell a stored row from a new
   * one.
   */
  private boolean mayHaveLostInfinity(String name, Partition earlier) {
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
  private Dataset withoutStamped(
      Dataset gone, List<String> identity, Partition earlier, Workspace write) throws IOException {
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

package dev.ladle.pipeline.run;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.manifest.SyncMode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the stored rows from which a night goes on, where those lie in files that periods share.
 */
record OldSide(SyncRequest request, LatestSnapshot previous, Reporter reporter) {
  /** Returns empty where the latest snapshot serves as it was written. */
  Optional<MergeBase> find() throws IOException {
    Table table = previous.table();
    if (request.oldRows().keepsForeignChanges() && table.format() != TableFormat.ICEBERG) {
      throw new UsageException(
          "--keep-foreign-changes applies to an Iceberg table, and %s is none. Leave it out.",
          table.location());
    }
    Partition changed =
        request.oldRows().keepsForeignChanges()
            ? table.acceptForeignChange(previous.partition(), reporter).orElse(null)
            : null;
    if (changed != null) {
      Dataset rows = changed.data();
      // Without an order, the merge goes through every row, and so meets a key that comes twice.
      return Optional.of(
          new MergeBase(
              new Dataset(
                  rows.directory(), rows.format(), rows.schema(), rows.files(), List.of(), false),
              changed.provenance().rules()));
    }
    table.checkUntouched(request.timing().full(), reporter);
    if (previous.manifest() == null || table.format() != TableFormat.ICEBERG) {
      return Optional.empty();
    }
    Partition stored =
        request.mode() == SyncMode.MERGE
            ? table.readCompacted(previous.partition()).orElse(previous.published())
            : previous.published();
    return Optional.of(
        (request.timing().full() && request.mode() != SyncMode.APPEND
                ? withoutDamaged(stored)
                : stored)
            .base());
  }

  /**
   * A read of every row brings back all that such a file held, unless the copy holds more than the
   * source.
   */
  private Partition withoutDamaged(Partition stored) throws IOException {
    List<DataFile> sound = new ArrayList<>();
    for (DataFile file : stored.manifest().files()) {
      try {
        new Partition(stored.location(), stored.manifest().withFiles(List.of(file)))
            .data()
            .forEach(rows -> {});
        sound.add(file);
      } catch (LadleException | NoSuchFileException | FileNotFoundException damage) {
        Tasks.checkNotStopped();
        if (damage instanceof LadleException failure && failure.isTransient()) {
          throw failure;
        }
        letGo(file.in(stored.location()), stored.provenance().rules(), damage);
      }
    }
    return new Partition(stored.location(), stored.manifest().withFiles(sound));
  }

  private void letGo(Location file, MergeRules rules, Exception damage) {
    boolean holdsMore =
        rules.whenMissing() != WhenMissing.DELETE
            || rules.history() != null
            || !rules.columnRules().isEmpty()
            || !rules.addedColumns().isEmpty();
    if (holdsMore && !request.oldRows().mayDiscard()) {
      throw new LadleException(
          damage,
          "The data file %s or its deletes cannot be read, and it may hold history, marks or kept"
              + " rows that the source lacks. Restore it, or add --allow-discard to go on without"
              + " them.",
          file);
    }
    reporter.warning(
        Warning.RELOAD,
        "The data file %s or its deletes cannot be read, so its rows come from the source. Earlier"
            + " periods that use it stay damaged.",
        file);
  }
}

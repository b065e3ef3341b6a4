package dev.ladle.tables.iceberg;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Comments;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.Optional;

/**
 * A period being written. Its files wait in a hidden directory, which no reader of the table sees.
 */
record IcebergWrite(IcebergTable table, PeriodPartition day, Location staging, Reporter reporter)
    implements PendingWrite {
  static final String STAGING = ".ladle-new-";

  @Override
  public Location target() {
    return day.location();
  }

  @Override
  public Optional<Partition> previous() throws IOException {
    return table.read(day);
  }

  @Override
  public Location directory() throws IOException {
    return scratch("files");
  }

  @Override
  public Location scratch(String name) throws IOException {
    staging.child(name).makeDirectories();
    return staging.child(name);
  }

  @Override
  public boolean sharesFiles() {
    return true;
  }

  @Override
  public Partition commit(Manifest manifest) throws IOException {
    return commit(manifest, Comments.NONE, RunContext.serial(reporter));
  }

  @Override
  public Partition commit(Manifest manifest, Comments comments, RunContext context)
      throws IOException {
    return table.commit(day.period(), new Partition(directory(), manifest), comments, context);
  }

  @Override
  public void close() {
    // A stopped run must still be able to reach its files.
    boolean stopped = Thread.interrupted();
    try {
      staging.delete();
    } catch (IOException | LadleException e) {
      reporter.warning(
          Warning.LEFTOVER_FILES,
          "Could not remove %s: %s. The next run will.",
          staging,
          Storage.reason(e));
    } finally {
      if (stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

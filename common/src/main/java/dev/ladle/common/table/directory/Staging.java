package dev.ladle.common.table.directory;

import dev.ladle.common.dataset.DataFile;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Remedy;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.Partition;
import dev.ladle.common.table.PendingWrite;
import dev.ladle.common.table.PeriodLayout;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A hidden directory that becomes a partition in one rename, under that partition's lock.
 *
 * <p>Replacing takes two renames: the old partition to a hidden backup, then the new one into
 * place. Whoever takes the lock next finishes or undoes what a crash between them left.
 */
public final class Staging implements PendingWrite {

  static final String SUCCESS = "_SUCCESS";

  /** In a partition, this starts the name of the file that records a saved job's last run. */
  static final String JOB_COMMIT_LOG = ".ladle-job-";

  private static final String TABLE_LOCK = ".ladle-table-lock";
  private static final Pattern LEFTOVER =
      Pattern.compile("\\.(.+)\\.ladle-(lock|old|new-[0-9a-f]+)");

  private final Location target;
  private final Location directory;
  private final DirectoryLock lock;
  private final Reporter reporter;
  private boolean hasSettings;
  private boolean preparedToReplace;
  private boolean closed;

  private Staging(Location target, DirectoryLock lock, Reporter reporter) {
    this.target = target;
    this.lock = lock;
    this.reporter = reporter;
    this.directory = newName(target);
  }

  /** Locks the target and recovers it from any earlier crash. */
  public static Staging begin(Location target, Reporter reporter) throws IOException {
    Staging staging = new Staging(target, DirectoryLock.take(hidden(target, "lock")), reporter);
    try {
      staging.recover();
      staging.directory.makeDirectories();
      return staging;
    } catch (IOException | RuntimeException e) {
      try (staging.lock) {
        throw e;
      }
    }
  }

  /**
   * Begins a write for a run that does not hold the {@linkplain #lockTable table's lock}. It fails
   * while another run holds that, and no run can take that lock until this write is closed.
   */
  public static Staging beginBesideOthers(Location target, Reporter reporter) throws IOException {
    Staging staging = begin(target, reporter);
    try {
      Location tableLock =
          (PeriodLayout.isHour(target.name()) ? target.parent() : target)
              .parent()
              .child(TABLE_LOCK);
      if (tableLock.exists()) {
        DirectoryLock.take(tableLock).close();
      }
      return staging;
    } catch (IOException | RuntimeException e) {
      staging.close();
      throw e;
    }
  }

  /** Recovers every partition of a table that a crash left anything of. */
  public static void recoverAll(Location table, Reporter reporter) throws IOException {
    Set<String> names = new TreeSet<>();
    for (Location.Entry entry : table.exists() ? table.list() : List.<Location.Entry>of()) {
      Matcher leftover = LEFTOVER.matcher(entry.name());
      if (leftover.matches()) {
        names.add(leftover.group(1));
      }
    }
    for (String name : names) {
      begin(table.child(name), reporter).close();
    }
  }

  // A leading dot hides it from every reader; Spark sees through an underscore if an "=" follows.
  private static Location hidden(Location target, String role) {
    return target.parent().child("." + target.name() + ".ladle-" + role);
  }

  // Each run has its own directory, so a paused run that resumes cannot write into another's.
  private static Location newName(Location target) {
    return hidden(target, "new-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
  }

  private void recover() throws IOException {
    Location backup = hidden(target, "old");
    if (backup.exists() && !target.child(Manifest.FILE_NAME).exists()) {
      clearForBackup(backup);
      backup.renameTo(target);
      reporter.notice("Restored " + target + ", which an interrupted run was replacing.");
    }
    if (backup.exists()) {
      // The backup is renamed first, because a half-deleted one could later be restored.
      backup.renameTo(newName(target));
    }
    for (Location.Entry entry : target.parent().list()) {
      if (entry.name().startsWith(hidden(target, "new-").name())) {
        target.parent().child(entry.name()).delete();
      }
    }
  }

  // Hive creates the directory of a missing partition, and that must not count as a replacement.
  private void clearForBackup(Location backup) throws IOException {
    if (target.exists()) {
      if (!target.list().isEmpty()) {
        throw new LadleException(
            "An interrupted run left the former %s at %s, and something else has written in its"
                + " place since. Remove the one you do not want.",
            target, backup);
      }
      target.deleteEmpty();
    }
  }

  @Override
  public Optional<Partition> previous() throws IOException {
    return Datasets.partitionAt(target);
  }

  @Override
  public Location target() {
    return target;
  }

  @Override
  public Location directory() throws IOException {
    copySettings();
    if (!preparedToReplace && target.isDirectory()) {
      directory.prepareToReplace(target);
    }
    preparedToReplace = true;
    return directory;
  }

  // This waits for the first write, so that a run which only recovers the target is never refused.
  private void copySettings() throws IOException {
    if (!hasSettings && target.isDirectory()) {
      directory.copySettingsFrom(target);
    }
    hasSettings = true;
  }

  @Override
  public Location scratch(String name) throws IOException {
    copySettings();
    Location scratch = directory.child(".scratch").child(name);
    scratch.makeDirectories();
    return scratch;
  }

  /** Fails if the target exists, unless it may be replaced. */
  public void checkFree(boolean mayReplace) throws IOException {
    checkFree(target, mayReplace);
  }

  public static void checkFree(Location target, boolean mayReplace) throws IOException {
    if (!mayReplace && target.exists()) {
      throw new LadleException(
          target
              + " already exists. "
              + Remedy.firstOffered(
                  "Add --delete-target-dir to replace it once the new data is complete, or choose"
                      + " another directory.",
                  "Remove it, or choose another --warehouse-dir."));
    }
  }

  /** Fails if another run has taken the lock. */
  void checkHeld() throws IOException {
    lock.checkHeld();
  }

  /** Keeps the record of saved jobs' runs when the target's own rows are rewritten. */
  public void keepJobCommitLog() throws IOException {
    for (Location.Entry entry : target.list()) {
      if (entry.name().startsWith(JOB_COMMIT_LOG)) {
        directory.child(entry.name()).writeText(target.child(entry.name()).readText());
      }
    }
  }

  @Override
  public Partition commit(Manifest manifest) throws IOException {
    Tasks.checkNotStopped();
    lock.checkHeld();
    // Hidden files are working files, or the output of failed attempts.
    for (Location.Entry entry : directory().list()) {
      if (entry.name().startsWith(".") && !entry.name().startsWith(JOB_COMMIT_LOG)) {
        directory.child(entry.name()).delete();
      }
    }
    new Partition(directory, manifest).data();
    warnOfHiddenColumn(manifest);
    for (DataFile file : manifest.files()) {
      manifest.format().writeIndex(directory.child(file.name()));
    }
    ManifestJson.write(manifest, directory);
    directory.child(manifest.provenance().looksFinished() ? SUCCESS : "_OPEN").writeText("");
    lock.checkHeld();
    Location backup = hidden(target, "old");
    if (target.exists()) {
      target.renameTo(backup);
    }
    directory.renameTo(target);
    return new Partition(target, manifest);
  }

  private void warnOfHiddenColumn(Manifest manifest) {
    int equals = target.name().indexOf('=');
    String partitionColumn = target.name().substring(0, Math.max(0, equals));
    if (manifest.schema().indexOf(partitionColumn) >= 0) {
      reporter.warning(
          Warning.HIDDEN_COLUMN,
          "The rows have a column %s, which is also the name in their partition's directory. Hive,"
              + " Spark and DuckDB then show the directory's value in its place. %s",
          partitionColumn,
          Remedy.firstOffered(
              "Choose another --partition-column, in new directories.",
              "Name the directory after another column."));
    }
  }

  /** One rename removes it, so that no reader sees part of it. Closing deletes the files. */
  void removeTarget() throws IOException {
    lock.checkHeld();
    target.renameTo(directory.child(".removed"));
  }

  /** Clears up. A failure here only warns: the next run on this target clears up too. */
  @Override
  public void close() {
    // At a second call, the lock and the files beside it could belong to the next run.
    if (closed) {
      return;
    }
    closed = true;
    // A stopped run must still be able to reach its files.
    boolean stopped = Thread.interrupted();
    try (lock) {
      directory.delete();
      lock.checkHeld();
      recover();
    } catch (IOException | LadleException e) {
      reporter.warning(
          Warning.LEFTOVER_FILES,
          "Could not clear up beside %s: %s. The next run will.",
          target,
          Storage.reason(e));
    } finally {
      if (stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Lists the directories whose partitions are hours. */
  interface DayDirectories {
    List<Location> list() throws IOException;
  }

  /** Locks a table against every other run that builds on its partitions, and recovers it. */
  static DirectoryLock lockTable(Location table, DayDirectories days, Reporter reporter)
      throws IOException {
    DirectoryLock lock = DirectoryLock.take(table.child(TABLE_LOCK));
    try {
      recoverAll(table, reporter);
      for (Location day : days.list()) {
        recoverAll(day, reporter);
      }
      return lock;
    } catch (IOException | RuntimeException e) {
      try (lock) {
        throw e;
      }
    }
  }

  /** Puts back a partition that a crash left between the two renames that replace it. */
  public static void recoverIfInterrupted(Location target, Reporter reporter) throws IOException {
    if (hidden(target, "old").exists()) {
      begin(target, reporter).close();
    }
  }
}

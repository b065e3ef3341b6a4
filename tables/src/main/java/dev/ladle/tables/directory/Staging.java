package dev.ladle.tables.directory;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Replay;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A hidden directory that becomes a partition, under that partition's lock. Whoever takes the lock
 * next finishes or undoes what a crash left.
 */
public final class Staging implements PendingWrite {

  static final String SUCCESS = "_SUCCESS";
  static final String OPEN = "_OPEN";

  /** In a partition, this starts the name of the file that records a saved job's last run. */
  static final String JOB_COMMIT_LOG = ".ladle-job-";

  static final String TABLE_LOCK = ".ladle-table-lock";
  static final Pattern LEFTOVER = Pattern.compile("\\.(.+)\\.ladle-(lock|old|new-[0-9a-f]+)");

  private final Location target;
  private final Location root;
  private final Location directory;
  private final Replacement replacement;
  private final DirectoryLock lock;
  private final Reporter reporter;
  private boolean hasSettings;
  private boolean preparedToReplace;
  private boolean keepsSideFiles;
  private boolean isClear;
  private boolean closed;

  private Staging(
      Location target,
      DirectoryLock lock,
      @Nullable Consumer<Partition> catalog,
      Reporter reporter) {
    this.target = target;
    this.lock = lock;
    this.reporter = reporter;
    this.replacement =
        target.renamesAtomically()
            ? new RenameReplacement(target, lock, reporter)
            : new CopyReplacement(target, lock, catalog, reporter);
    this.root = newName(target);
    this.directory = replacement.filesIn(root);
  }

  /** Locks the target and recovers it from any earlier crash. */
  public static Staging begin(Location target, Reporter reporter) throws IOException {
    return begin(target, null, reporter);
  }

  static Staging begin(Location target, @Nullable Consumer<Partition> catalog, Reporter reporter)
      throws IOException {
    if (target.parent().equals(target)) {
      throw new UsageException(
          "%s is the root of its file system. Name a directory in it.", target);
    }
    Staging staging =
        new Staging(target, DirectoryLock.take(hidden(target, "lock")), catalog, reporter);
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
    IcebergDirectory.refuseAround(target);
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

  /** Begins a write for a run that holds the table's lock. */
  public static Staging beginUnder(Lock table, Location target, Reporter reporter)
      throws IOException {
    Staging staging = begin(target, reporter);
    try {
      table.checkHeld();
      return staging;
    } catch (IOException | RuntimeException e) {
      staging.close();
      throw e;
    }
  }

  /**
   * Recovers every partition of a table that a crash left anything of, and returns the table's
   * entries then.
   */
  static List<Location.Entry> recoverAll(
      Location table, @Nullable Consumer<Partition> catalog, Reporter reporter) throws IOException {
    Set<String> names = new TreeSet<>();
    List<Location.Entry> entries = table.listIfPresent();
    for (Location.Entry entry : entries) {
      Matcher leftover = LEFTOVER.matcher(entry.name());
      if (leftover.matches()) {
        names.add(leftover.group(1));
      }
    }
    for (String name : names) {
      begin(table.child(name), catalog, reporter).close();
    }
    return names.isEmpty() ? entries : table.listIfPresent();
  }

  // A leading dot hides it from every reader; Spark sees through an underscore if an "=" follows.
  static Location hidden(Location target, String role) {
    return target.parent().child("." + target.name() + ".ladle-" + role);
  }

  // Each run has its own directory, so a paused run that resumes cannot write into another's.
  static Location newName(Location target) {
    return hidden(target, "new-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
  }

  private void recover() throws IOException {
    replacement.recover();
    for (Location staging : lock.list(target.parent(), hidden(target, "new-").name())) {
      discard(staging);
    }
  }

  private void discard(Location staging) throws IOException {
    if (!replacement.needs(staging)) {
      staging.delete();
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
    if (!preparedToReplace && replacesDirectory()) {
      directory.prepareToReplace(target);
    }
    preparedToReplace = true;
    return directory;
  }

  // This waits for the first write, so that a run which only recovers the target is never refused.
  private void copySettings() throws IOException {
    if (!hasSettings && replacesDirectory()) {
      directory.copySettingsFrom(target);
    }
    hasSettings = true;
  }

  /** A prefix in an object store has no settings to keep. */
  private boolean replacesDirectory() throws IOException {
    return target.renamesAtomically() && target.isDirectory();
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
      throw new LadleException(target + " already exists.").as(Problem.TARGET_EXISTS);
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
        target.child(entry.name()).copyTo(directory.child(entry.name()));
      }
    }
  }

  /**
   * Makes the commit keep that record and an increment's deleted keys, for an edit that keeps the
   * manifest.
   */
  public Staging keepingSideFiles() {
    keepsSideFiles = true;
    return this;
  }

  private void keepSideFiles() throws IOException {
    keepJobCommitLog();
    Partition old = previous().orElse(null);
    for (Replay.Removal removal : old == null ? List.<Replay.Removal>of() : old.removals()) {
      target.child(removal.file().name()).copyTo(directory.child(removal.file().name()));
    }
  }

  @Override
  public Partition commit(Manifest manifest) throws IOException {
    Tasks.checkNotStopped();
    lock.checkHeld();
    if (keepsSideFiles) {
      keepSideFiles();
    }
    // Hidden files are working files, or the output of failed attempts.
    List<Location.Entry> entries = directory().list();
    for (Location.Entry entry : entries) {
      if (entry.name().startsWith(".") && !entry.name().startsWith(JOB_COMMIT_LOG)) {
        directory.child(entry.name()).delete();
      }
    }
    Partition staged = new Partition(directory, manifest);
    staged.dataAmong(entries);
    warnOfHiddenColumn(manifest);
    for (DataFile file : manifest.files()) {
      manifest.format().writeIndex(directory.child(file.name()));
    }
    ManifestJson.write(manifest, directory);
    directory.child(markerOf(manifest)).writeText("");
    isClear = replacement.publish(root, staged);
    return new Partition(target, manifest);
  }

  static String markerOf(Manifest manifest) {
    return manifest.provenance().looksFinished() ? SUCCESS : OPEN;
  }

  private void warnOfHiddenColumn(Manifest manifest) {
    int equals = target.name().indexOf('=');
    String partitionColumn = target.name().substring(0, Math.max(0, equals));
    if (manifest.schema().indexOf(partitionColumn) >= 0) {
      reporter.warning(
          Warning.HIDDEN_COLUMN,
          "The rows have a column %s, which is also the name in their partition's directory. Hive,"
              + " Spark and DuckDB then show the directory's value in its place.",
          partitionColumn);
    }
  }

  /** Closing deletes the files. */
  void removeTarget() throws IOException {
    replacement.remove(root);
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
      if (isClear) {
        root.delete();
      } else {
        discard(root);
        lock.checkHeld();
        recover();
      }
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
    List<Location> among(List<Location.Entry> entries) throws IOException;
  }

  /** Locks a table against every other run that builds on its partitions, and recovers it. */
  static DirectoryLock lockTable(
      Location table, DayDirectories days, @Nullable Consumer<Partition> catalog, Reporter reporter)
      throws IOException {
    DirectoryLock lock = DirectoryLock.take(table.child(TABLE_LOCK));
    try {
      table.child(".ladle-").abortUploads(lock);
      for (Location day : days.among(recoverAll(table, catalog, reporter))) {
        recoverAll(day, catalog, reporter);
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

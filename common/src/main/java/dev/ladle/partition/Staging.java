package dev.ladle.partition;

import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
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
public final class Staging implements Closeable {
  /** In a table's directory: the rows that a killed full load had read. */
  public static final String UNFINISHED_LOAD = ".ladle-load";

  static final String SUCCESS = "_SUCCESS";

  /** In a partition: starts the name of a saved job's note of its last run. */
  public static final String JOB_RECEIPT = ".ladle-job-";

  private static final String TABLE_LOCK = ".ladle-table-lock";
  private static final Pattern LEFTOVER =
      Pattern.compile("\\.(.+)\\.ladle-(lock|old|new-[0-9a-f]+)");

  private final Location target;
  private final Location directory;
  private final Claim claim;
  private final Reporter reporter;
  private boolean hasSettings;
  private boolean preparedToReplace;
  private boolean closed;

  private Staging(Location target, Claim claim, Reporter reporter) {
    this.target = target;
    this.claim = claim;
    this.reporter = reporter;
    this.directory = newName(target);
  }

  /** Locks the target and recovers it from any earlier crash. */
  public static Staging begin(Location target, Reporter reporter) throws IOException {
    Staging staging = new Staging(target, Claim.take(hidden(target, "lock")), reporter);
    try {
      staging.recover();
      staging.directory.makeDirectories();
      return staging;
    } catch (IOException | RuntimeException e) {
      try (staging.claim) {
        throw e;
      }
    }
  }

  /**
   * As {@link #begin}, for a run that has not {@linkplain #claimTable claimed the table}. It is
   * refused while another run has, and since a claim recovers every partition, nobody gets one
   * until this is closed.
   */
  public static Staging beginBesideOthers(Location target, Reporter reporter) throws IOException {
    Staging staging = begin(target, reporter);
    try {
      Location tableLock = target.parent().child(TABLE_LOCK);
      if (tableLock.exists()) {
        Claim.take(tableLock).close();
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

  // Each run has its own, so that a paused run which wakes up cannot write into ours.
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
      // Half deleted under its own name, it could one day be restored.
      backup.renameTo(newName(target));
    }
    for (Location.Entry entry : target.parent().list()) {
      if (entry.name().startsWith(hidden(target, "new-").name())) {
        target.parent().child(entry.name()).delete();
      }
    }
  }

  // Hive makes the directory of a partition that it finds missing. That is no finished replacement.
  private void clearForBackup(Location backup) throws IOException {
    if (target.exists()) {
      if (!target.list().isEmpty()) {
        throw new LadleException(
            "An interrupted run left the former "
                + target
                + " at "
                + backup
                + ", and something else has written in its place since. Remove the one you do not"
                + " want.");
      }
      target.deleteEmpty();
    }
  }

  public Location target() {
    return target;
  }

  /** Where the new data files go. */
  public Location directory() throws IOException {
    copySettings();
    if (!preparedToReplace && targetIsDirectory()) {
      directory.prepareToReplace(target);
    }
    preparedToReplace = true;
    return directory;
  }

  // This waits for the first write, so that a run which only recovers the target is never refused.
  private void copySettings() throws IOException {
    if (!hasSettings && targetIsDirectory()) {
      directory.copySettingsFrom(target);
    }
    hasSettings = true;
  }

  private boolean targetIsDirectory() throws IOException {
    return target.status().filter(Location.Entry::directory).isPresent();
  }

  /** A new directory for working files, which is never published. */
  public Location scratch(String name) throws IOException {
    copySettings();
    Location scratch = directory.child(".scratch").child(name);
    scratch.makeDirectories();
    return scratch;
  }

  /** Fails if the target exists, unless it may be replaced. */
  public void checkFree(boolean mayReplace) throws IOException {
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
  public void checkHeld() throws IOException {
    claim.checkHeld();
  }

  /** For a rewrite of the target's own rows, which saved jobs must still know that they added. */
  public void keepJobReceipts() throws IOException {
    for (Location.Entry entry : target.list()) {
      if (entry.name().startsWith(JOB_RECEIPT)) {
        directory.child(entry.name()).writeText(target.child(entry.name()).readText());
      }
    }
  }

  /** Makes the staged files the target, in place of whatever was there. */
  public Published publish(Manifest manifest) throws IOException {
    Tasks.checkNotStopped();
    claim.checkHeld();
    // Working files, and those of attempts that lost or died.
    for (Location.Entry entry : directory().list()) {
      if (entry.name().startsWith(".") && !entry.name().startsWith(JOB_RECEIPT)) {
        directory.child(entry.name()).delete();
      }
    }
    Datasets.published(directory, manifest);
    warnOfHiddenColumn(manifest);
    manifest.write(directory);
    directory.child(SUCCESS).writeText("");
    claim.checkHeld();
    Location backup = hidden(target, "old");
    if (target.exists()) {
      target.renameTo(backup);
    }
    directory.renameTo(target);
    return new Published(target, manifest);
  }

  private void warnOfHiddenColumn(Manifest manifest) {
    int equals = target.name().indexOf('=');
    String partitionColumn = target.name().substring(0, Math.max(0, equals));
    if (manifest.schema().indexOf(partitionColumn) >= 0) {
      reporter.warning(
          "The rows have a column "
              + partitionColumn
              + ", which is also the name in their partition's directory. Hive, Spark and DuckDB"
              + " then show the directory's value in its place. "
              + Remedy.firstOffered(
                  "Choose another --partition-column, in new directories.",
                  "Name the directory after another column."));
    }
  }

  /** One rename removes it, so that no reader sees part of it. Closing deletes the files. */
  public void removeTarget() throws IOException {
    claim.checkHeld();
    target.renameTo(directory.child(".removed"));
  }

  /** Clears up. A failure here only warns: the next run on this target clears up too. */
  @Override
  public void close() {
    // By a second call, the lock and the files beside it could be the next run's.
    if (closed) {
      return;
    }
    closed = true;
    // A stopped run must still be able to reach its files.
    boolean stopped = Thread.interrupted();
    try (claim) {
      directory.delete();
      claim.checkHeld();
      recover();
    } catch (IOException | LadleException e) {
      reporter.warning(
          "Could not clear up beside "
              + target
              + ": "
              + Storage.reason(e)
              + ". The next run will.");
    } finally {
      if (stopped) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Locks a table against every other run that builds on its partitions, and recovers it. */
  public static Claim claimTable(Location table, Reporter reporter) throws IOException {
    Claim claim = Claim.take(table.child(TABLE_LOCK));
    try {
      recoverAll(table, reporter);
      return claim;
    } catch (IOException | RuntimeException e) {
      try (claim) {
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

package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Reads one table's state from its catalog, and commits changes to it. */
final class Committer {
  /** Makes one attempt's changes. */
  interface Change {
    void apply(Draft draft, Versions base) throws IOException;
  }

  /** Says that a commit is known not to have happened. */
  static final class NotCommittedException extends LadleException {
    NotCommittedException(String message) {
      super(message);
    }
  }

  /** Marks a table as one that Ladle made. */
  private static final String OWNER = "ladle.table";

  private static final int FORMAT_VERSION = 2;
  private static final int ATTEMPTS = 5;
  private static final Map<String, String> PROPERTIES =
      Map.of(
          OWNER,
          "true",
          TableProperties.FORMAT_VERSION,
          Integer.toString(FORMAT_VERSION),
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
          "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
          "3",
          TableProperties.MANIFEST_MIN_MERGE_COUNT,
          "4");

  private final Location table;
  private final IcebergCatalog catalog;
  private Location root;
  private boolean loaded;
  private boolean lostRace;
  private @Nullable Versions versions;
  private @Nullable String accepted;

  Committer(Location table, IcebergCatalog catalog) {
    this.table = table;
    this.catalog = catalog;
    this.root = table;
  }

  FileIO files() {
    return new LocationFiles(root);
  }

  Location root() {
    return root;
  }

  /** True if an attempt has failed, and so left manifests that nothing uses. */
  boolean hasLostRace() {
    return lostRace;
  }

  /** Returns the state that was read last, which is empty if the table does not exist. */
  Optional<Versions> versions() throws IOException {
    return loaded ? Optional.ofNullable(versions) : reload();
  }

  Optional<Versions> reload() throws IOException {
    TableMetadata found = catalog.load(files()).orElse(null);
    if (found != null && !found.properties().containsKey(OWNER)) {
      throw new LadleException(
          "Ladle did not make the Iceberg table %s, so it does not know what the rows are. Name"
              + " another table or directory.",
          catalog);
    }

    root = found == null ? table : catalog.locate(table, found);
    if (found == null
        && !(catalog instanceof DirectoryCatalog)
        && IcebergDirectory.isTable(table)
        && CatalogPointer.read(table).filter(pointer -> pointer.metadata().isEmpty()).isEmpty()) {
      throw new LadleException(
          "There is no table %s, and %s holds an Iceberg table already. Check the name, register"
              + " that table under it, or choose another directory.",
          catalog, table);
    }
    versions = found == null ? null : new Versions(table, root, found);
    loaded = true;
    return Optional.ofNullable(versions);
  }

  /** Returns the state that a first commit starts from. */
  Versions create(Manifest manifest) throws IOException {
    org.apache.iceberg.Schema schema = IcebergSchemas.first(manifest);
    TableMetadata empty =
        TableMetadata.newTableMetadata(
            schema,
            IcebergSchemas.partitioning(schema, manifest),
            IcebergSchemas.order(schema, manifest),
            LocationFiles.address(table),
            PROPERTIES);
    point("");
    return catalog.create(empty, files()).isPresent()
        ? reload().orElseThrow()
        : new Versions(table, root, empty);
  }

  /** Notes the current metadata for commands that are given only the directory. */
  void point() throws IOException {
    // A run that slept before the write has overwritten a later note, so it looks again.
    for (String noted = "";
        versions != null
            && !(catalog instanceof DirectoryCatalog)
            && !noted.equals(versions.metadata().metadataFileLocation());
        reload()) {
      noted = versions.metadata().metadataFileLocation();
      point(noted);
    }
  }

  private void point(String metadata) throws IOException {
    if (!(catalog instanceof DirectoryCatalog)) {
      new CatalogPointer(
              table, catalog.toString(), metadata, root.equals(table) ? "" : catalog.access())
          .write();
    }
  }

  void checkUntouched(Versions state, boolean mayDiscard, Reporter reporter) throws IOException {
    TableMetadata metadata = state.metadata();
    String seen = metadata.ref(SnapshotRef.MAIN_BRANCH) + " " + metadata.currentSchemaId();
    if (metadata.formatVersion() != FORMAT_VERSION) {
      throw new NotCommittedException(
          "The Iceberg table "
              + catalog
              + " has format version "
              + metadata.formatVersion()
              + ", and Ladle writes only version 2. Start a new table.");
    }
    String change =
        seen.equals(accepted) ? null : ForeignChanges.find(state, reporter).orElse(null);
    String problem =
        "Another engine has changed the Iceberg table "
            + catalog
            + " since Ladle's last commit: "
            + change
            + ". ";
    if (change != null && !mayDiscard) {
      throw new NotCommittedException(
          problem
              + "If it deleted a person, run ladle erase for that person, which completes that. "
              + (Maintenance.mayKeepChange(state)
                  ? "To keep the change, run ladle sync --keep-foreign-changes once. "
                  : "")
              + "To undo the change instead, run ladle sync --full once"
              + state
                  .head()
                  .map(
                      head ->
                          ", or make snapshot "
                              + head.snapshotId()
                              + " and its columns current again")
                  .orElse("")
              + ".");
    }
    if (change != null) {
      reporter.warning(Warning.FOREIGN_CHANGE, problem + "This run undoes that.");
    }
    accepted = seen;
  }

  /**
   * Starts again after a lost race, unless the winner changed what the work was based on.
   *
   * @param planned the state that the work was based on
   */
  Versions commit(Versions planned, Change change, Reporter reporter) throws IOException {
    List<Try> tries = new ArrayList<>();
    for (Versions base = reload().orElse(planned);
        !hasLanded(tries, base);
        base = reload().orElse(planned)) {
      try {
        checkMayFollow(planned, base, tries.size(), reporter);
      } catch (NotCommittedException e) {
        // A refused try may have been the repeat of one that is still on its way.
        throw tries.isEmpty() ? e : new LadleException(String.valueOf(e.getMessage()), e);
      }
      Draft draft = new Draft(base.metadata(), files());
      change.apply(draft, base);
      Tasks.checkNotStopped();
      tries.add(new Try(base, new Versions(table, root, draft.current())));
      if (tryCommit(versions == null ? null : base.metadata(), draft.current())) {
        reload();
        break;
      }
      lostRace = true;
      Tasks.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(100L << tries.size())));
    }
    point();
    return requireNonNull(versions);
  }

  private void checkMayFollow(Versions planned, Versions base, int tries, Reporter reporter)
      throws IOException {
    if (!tags(base).equals(tags(planned))
        || base.metadata().lastColumnId() != planned.metadata().lastColumnId()
        || !base.metadata().uuid().equals(planned.metadata().uuid())) {
      throw new NotCommittedException(
          "Something else changed the tags or the columns of the Iceberg table "
              + catalog
              + " during this run, so nothing more was committed. Run again.");
    }
    checkUntouched(base, false, reporter);
    if (tries == ATTEMPTS) {
      throw new NotCommittedException(
          "Other engines committed to the Iceberg table "
              + catalog
              + " first, "
              + ATTEMPTS
              + " times in a row, so nothing more was committed. Run again.");
    }
  }

  /** A commit that was sent to the catalog. */
  private record Try(Versions base, Versions next) {}

  /** A client that repeats a request whose answer was lost is refused by its own commit. */
  private boolean hasLanded(List<Try> tries, Versions now) {
    return versions != null
        && tries.stream()
            .anyMatch(
                sent -> !tags(now).equals(tags(sent.base)) && tags(now).equals(tags(sent.next)));
  }

  private static Map<String, Long> tags(Versions state) {
    Map<String, Long> tags = new HashMap<>();
    state
        .tagged()
        .forEach((period, snapshot) -> tags.put(period.toString(), snapshot.snapshotId()));
    state.head().ifPresent(head -> tags.put(Versions.HEAD, head.snapshotId()));
    return tags;
  }

  private boolean tryCommit(@Nullable TableMetadata base, TableMetadata next) throws IOException {
    try {
      catalog.commit(base, next, files());
      return true;
    } catch (CommitFailedException lost) {
      return false;
    } catch (IOException | RuntimeException e) {
      Tasks.checkNotStopped();
      throw new LadleException(
          e,
          "The commit to the Iceberg table %s may or may not have happened, so its files are kept:"
              + " %s. Run again, which finds out.",
          catalog,
          Storage.reason(e));
    }
  }
}

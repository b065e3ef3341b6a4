package dev.ladle.pipeline.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.Partition;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.JobCommitLog;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a directory holds before rows are added to it, whoever wrote that.
 *
 * @param entries those that readers see
 */
record ExistingData(Location directory, List<Location.Entry> entries, @Nullable Manifest manifest) {
  private static final Pattern NUMBERED = Pattern.compile("part-[mr]-(\\d{1,9})(\\..*)?");

  static ExistingData of(Location directory) throws IOException {
    Location.Entry status = directory.status().orElse(null);
    if (status != null && !status.directory()) {
      throw new LadleException(
          directory + " is a file, so no rows can be added to it. Name a directory.");
    }
    return status == null
        ? new ExistingData(directory, List.of(), null)
        : new ExistingData(
            directory,
            directory.visibleEntries(),
            Datasets.partitionAt(directory).map(Partition::manifest).orElse(null));
  }

  /** This is also true once Hive's LOAD DATA has moved the files away from their manifest. */
  boolean isEmpty() {
    return entries.isEmpty();
  }

  /** True if the last rows that were added are those of exactly this day. */
  boolean endsWith(LocalDate day) {
    Provenance.Window window =
        manifest == null || isEmpty() ? null : manifest.provenance().window();
    return window != null
        && window.nextLastValue() == null
        && window.from() != null
        && window.from().toLocalDate().equals(day);
  }

  private boolean isDescribed() {
    return manifest != null
        && entries.stream()
            .collect(Collectors.toMap(Location.Entry::name, Location.Entry::bytes))
            .equals(
                manifest.files().stream()
                    .collect(Collectors.toMap(DataFile::name, DataFile::bytes)));
  }

  /** Saved jobs must still find their runs here once this one has replaced the manifest. */
  void keepCommitLog(Staging staging) throws IOException {
    if (manifest != null) {
      JobCommitLog.keep(directory, manifest);
    }
    if (directory.exists()) {
      staging.keepJobCommitLog();
    }
  }

  int nextNumber() {
    return entries.stream()
        .map(entry -> NUMBERED.matcher(entry.name()))
        .filter(Matcher::matches)
        .mapToInt(name -> Integer.parseInt(name.group(1)) + 1)
        .max()
        .orElse(0);
  }

  /** Fails if the new rows are of another format than the old. */
  void checkAccepts(ImportLayout rows) throws IOException {
    if (manifest != null && manifest.provenance().day() != null) {
      throw refusal("ladle sync keeps it", "Choose another directory");
    }
    Optional<FileFormat> old =
        manifest != null ? Optional.of(manifest.format()) : sample(rows).map(Dataset::format);
    old.ifPresent(format -> checkSameKind(format, rows));
    for (Location.Entry entry : isDescribed() ? List.<Location.Entry>of() : filledFiles()) {
      checkSameKind(Formats.detect(directory.child(entry.name()), TextLayout.DEFAULT), rows);
    }
    if (manifest != null
        && !Objects.equals(manifest.format().textLayout(), rows.format().textLayout())) {
      throw refusal(
          "its text has other delimiters or NULL markers, which its "
              + Manifest.FILE_NAME
              + " lists",
          "Give the text options that it was written with");
    }
    String oldZone = old.map(FileFormat::int96Zone).orElse(null);
    String zone = rows.format().int96Zone();
    if (oldZone != null
        && zone != null
        && !oldZone.equals(zone)
        && !Int96Zones.differ(oldZone, zone)) {
      throw refusal(
          "its times were stored for the zone "
              + oldZone
              + ", and the new ones would be for "
              + zone,
          "Give --time-zone " + oldZone);
    }
  }

  private void checkSameKind(FileFormat old, ImportLayout rows) {
    if (!old.isSameKind(rows.format())) {
      throw refusal("it holds " + old.name(), "Give " + old.option());
    }
  }

  private List<Location.Entry> filledFiles() {
    return entries.stream().filter(entry -> !entry.directory() && entry.bytes() > 0).toList();
  }

  /** Returns the last file, as another program's. */
  private Optional<Dataset> sample(ImportLayout rows) throws IOException {
    List<Location.Entry> files = filledFiles();
    return files.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Datasets.open(
                directory.child(files.get(files.size() - 1).name()),
                "--target-dir",
                new ForeignText(
                    rows.schema(),
                    requireNonNullElse(rows.format().textLayout(), TextLayout.DEFAULT)
                        .withRaw(false))));
  }

  /**
   * Returns the manifest if it can describe the new file as well as the old; fails if the two
   * cannot be read together.
   */
  @Nullable Manifest manifestToExtend(ImportLayout rows, Reporter reporter) throws IOException {
    if (manifest == null) {
      Dataset sample = sample(rows).orElse(null);
      if (sample != null && sample.format().storesTypes()) {
        checkColumns(sample.schema(), rows);
      } else if (sample != null) {
        warnIfUnreadable(sample, reporter);
      }
      return null;
    }
    if (isDescribed()
        && manifest.format().equals(rows.format())
        && manifest.schema().equals(rows.schema())) {
      return manifest;
    }
    checkColumns(manifest.schema(), rows);
    reporter.warning(
        Warning.MANIFEST_REMOVED,
        "%s loses its %s, because %s. Ladle reads it as another program's output from now on.",
        directory,
        Manifest.FILE_NAME,
        isDescribed()
            ? "the new file differs from the old in its columns or encoding"
            : "something else has added or removed files");
    return null;
  }

  private void checkColumns(Schema old, ImportLayout rows) {
    Schema incoming = rows.schema();
    for (int i = 0; i < old.size(); i++) {
      int index = incoming.indexOf(old.name(i));
      if (!rows.format().matchesColumnsByName() && index != i) {
        throw new LadleException(
                "Cannot add rows to %s: its columns are (%s), and %s is read by position.",
                directory, String.join(", ", old.names()), rows.format().name())
            .as(Problem.COLUMN_ORDER);
      }
      if (rows.format().storesTypes()
          && index >= 0
          && !Projection.widens(old.type(i), incoming.type(index))
          && !Projection.widens(incoming.type(index), old.type(i))) {
        throw refusal(
            "its column "
                + old.name(i)
                + " is "
                + old.type(i)
                + ", and the new rows' is "
                + incoming.type(index),
            "Match it with --map-column-java or --timestamps");
      }
    }
  }

  // This only warns, because Sqoop itself writes rows that cannot be read back.
  private void warnIfUnreadable(Dataset sample, Reporter reporter) throws IOException {
    try (BatchReader reader = sample.read(sample.files().get(0))) {
      reader.next();
    } catch (LadleException e) {
      reporter.warning(
          Warning.OLD_FILES_DIFFER,
          "The text in %s does not look like the rows being added, so check the columns and the"
              + " text options. %s",
          directory,
          e.getMessage());
    }
  }

  /** Returns the old side of a merge whose result is in the format of {@code rows}. */
  MergeBase asBase(
      ImportLayout rows, @Nullable TextLayout oldText, Staging staging, Reporter reporter)
      throws IOException {
    TextLayout layout =
        oldText != null
            ? oldText
            : requireNonNullElse(rows.format().textLayout(), TextLayout.DEFAULT);
    MergeBase base = Tables.base(directory, "--target-dir", new ForeignText(rows.schema(), layout));
    Dataset old = base.data();
    List<String> unread =
        old.schema().names().stream()
            .filter(
                name ->
                    rows.schema().indexOf(name) < 0 && !base.rules().addedColumns().contains(name))
            .toList();
    if (!unread.isEmpty()) {
      reporter.warning(
          Warning.OLD_FILES_DIFFER,
          "%s has columns that this import does not read (%s), so they become NULL in each row that"
              + " is read. Unless the source has dropped them, add them to the import.",
          directory,
          String.join(", ", unread));
    }
    if (!old.foreign()
        || (Objects.equals(old.format().textLayout(), rows.format().textLayout())
            && (old.format().storesTypes() || old.format().equals(rows.format())))) {
      return base;
    }
    return base.withData(FormatConverter.recode(old, rows.format(), staging.scratch("old"), 1));
  }

  /** Returns the directory by its manifest, or failing that as files like those of {@code like}. */
  Partition published(Manifest like) {
    List<DataFile> files =
        entries.stream()
            .map(entry -> new DataFile(entry.name(), entry.bytes(), DataFile.UNCOUNTED))
            .toList();
    return new Partition(
        directory,
        isDescribed()
            ? requireNonNull(manifest)
            : Manifest.of(
                like.layout().empty(directory).only(files), like.counts(), like.provenance()));
  }

  private LadleException refusal(String cause, String remedy) {
    return new LadleException(
        "Cannot add rows to " + directory + ": " + cause + ". " + remedy + ".");
  }
}

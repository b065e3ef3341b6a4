package dev.ladle.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.merge.Base;
import dev.ladle.partition.DataFile;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.ForeignText;
import dev.ladle.partition.Int96Zones;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Published;
import dev.ladle.partition.Recoder;
import dev.ladle.partition.Staging;
import dev.ladle.rows.BatchReader;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import dev.ladle.text.TextLayout;
import java.io.IOException;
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
record Contents(Location directory, List<Location.Entry> entries, @Nullable Manifest manifest) {
  private static final Pattern NUMBERED = Pattern.compile("part-[mr]-(\\d{1,9})(\\..*)?");

  static Contents of(Location directory) throws IOException {
    Location.Entry status = directory.status().orElse(null);
    if (status != null && !status.directory()) {
      throw new LadleException(
          directory + " is a file, so no rows can be added to it. Name a directory.");
    }
    return status == null
        ? new Contents(directory, List.of(), null)
        : new Contents(
            directory, Datasets.visibleEntries(directory), Manifest.read(directory).orElse(null));
  }

  /** Also true once Hive's LOAD DATA has moved the files away from their manifest. */
  boolean isEmpty() {
    return entries.isEmpty();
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
  void keepReceipts(Staging staging) throws IOException {
    if (manifest != null) {
      Receipts.keep(directory, manifest);
    }
    if (directory.exists()) {
      staging.keepJobReceipts();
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
  void checkAccepts(Rows rows) throws IOException {
    if (manifest != null && manifest.provenance().day() != null) {
      throw refusal("ladle sync keeps it", "Choose another directory");
    }
    Optional<FileFormat> old =
        manifest != null ? Optional.of(manifest.format()) : sample(rows).map(Dataset::format);
    old.ifPresent(format -> checkSameKind(format.isParquet(), rows));
    for (Location.Entry entry : isDescribed() ? List.<Location.Entry>of() : filledFiles()) {
      checkSameKind(Datasets.isParquet(directory.child(entry.name())), rows);
    }
    if (manifest != null && !Objects.equals(manifest.format().text(), rows.format().text())) {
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

  private void checkSameKind(boolean parquet, Rows rows) {
    if (parquet != rows.format().isParquet()) {
      throw refusal(
          "it holds " + (parquet ? "Parquet" : "text"),
          "Give " + (parquet ? "--as-parquetfile" : "--as-textfile"));
    }
  }

  private List<Location.Entry> filledFiles() {
    return entries.stream().filter(entry -> !entry.directory() && entry.bytes() > 0).toList();
  }

  /** The last file, as another program's. */
  private Optional<Dataset> sample(Rows rows) throws IOException {
    List<Location.Entry> files = filledFiles();
    return files.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Datasets.open(
                directory.child(files.get(files.size() - 1).name()),
                "--target-dir",
                new ForeignText(
                    rows.schema(),
                    requireNonNullElse(rows.format().text(), TextLayout.DEFAULT).withRaw(false))));
  }

  /**
   * The manifest if it can describe the new file as well as the old; fails if the two cannot be
   * read together.
   */
  @Nullable Manifest manifestToExtend(Rows rows, Reporter reporter) throws IOException {
    if (manifest == null) {
      Dataset sample = sample(rows).orElse(null);
      if (sample != null && sample.format().isParquet()) {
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
        directory
            + " loses its "
            + Manifest.FILE_NAME
            + ", because "
            + (isDescribed()
                ? "the new file differs from the old in its columns or encoding"
                : "something else has added or removed files")
            + ". Ladle reads it as another program's output from now on.");
    return null;
  }

  private void checkColumns(Schema old, Rows rows) {
    Schema fresh = rows.schema();
    for (int i = 0; i < old.size(); i++) {
      int index = fresh.indexOf(old.name(i));
      if (!rows.format().isParquet() && index != i) {
        throw refusal(
            "its columns are ("
                + String.join(", ", old.names())
                + "), and text is read by position",
            Remedy.firstOffered(
                "Put those first with --columns", "Import this table alone, with those first"));
      }
      if (rows.format().isParquet()
          && index >= 0
          && !Projection.widens(old.type(i), fresh.type(index))
          && !Projection.widens(fresh.type(index), old.type(i))) {
        throw refusal(
            "its column "
                + old.name(i)
                + " is "
                + old.type(i)
                + ", and the new rows' is "
                + fresh.type(index),
            "Match it with --map-column-java or --timestamps");
      }
    }
  }

  // Only a warning: Sqoop itself writes rows that cannot be read back.
  private void warnIfUnreadable(Dataset sample, Reporter reporter) throws IOException {
    try (BatchReader reader = sample.read(sample.files().get(0))) {
      reader.next();
    } catch (LadleException e) {
      reporter.warning(
          "The text in "
              + directory
              + " does not look like the rows being added, so check the columns and the text"
              + " options. "
              + e.getMessage());
    }
  }

  /** The old side of a merge whose result is in the format of {@code rows}. */
  Base asBase(Rows rows, @Nullable TextLayout oldText, Staging staging, Reporter reporter)
      throws IOException {
    TextLayout layout =
        oldText != null ? oldText : requireNonNullElse(rows.format().text(), TextLayout.DEFAULT);
    Base base = Base.open(directory, "--target-dir", new ForeignText(rows.schema(), layout));
    Dataset old = base.data();
    List<String> unread =
        old.schema().names().stream()
            .filter(
                name ->
                    rows.schema().indexOf(name) < 0
                        && !base.merging().addedColumns().contains(name))
            .toList();
    if (!unread.isEmpty()) {
      reporter.warning(
          directory
              + " has columns that this import does not read ("
              + String.join(", ", unread)
              + "), so they become NULL in each row that is read. Unless MySQL has dropped them,"
              + " add them to "
              + Remedy.firstOffered("--columns or --query", "the import")
              + ".");
    }
    if (!old.foreign()
        || (Objects.equals(old.format().text(), rows.format().text())
            && (old.format().isParquet() || old.format().equals(rows.format())))) {
      return base;
    }
    return new Base(Recoder.recode(old, rows.format(), staging.scratch("old"), 1), base.merging());
  }

  /** The directory by its manifest, or failing that as files like those of {@code like}. */
  Published published(Manifest like) {
    List<DataFile> files =
        entries.stream()
            .map(entry -> new DataFile(entry.name(), entry.bytes(), DataFile.UNCOUNTED))
            .toList();
    return new Published(
        directory,
        isDescribed()
            ? requireNonNull(manifest)
            : Manifest.of(
                new Dataset(directory, like.format(), like.schema(), files, List.of(), true),
                like.counts(),
                like.provenance()));
  }

  private LadleException refusal(String cause, String remedy) {
    return new LadleException(
        "Cannot add rows to " + directory + ": " + cause + ". " + remedy + ".");
  }
}

package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeResult;
import java.util.List;

/**
 * A partition's {@code _ladle.json}. These records are the on-disk format: see docs/format.md.
 *
 * @param sortedBy the key by which the files, taken in order, strictly ascend; empty if none
 */
public record Manifest(
    int formatVersion,
    FileFormat format,
    List<Column> columns,
    List<String> sortedBy,
    Counts counts,
    List<DataFile> files,
    Provenance provenance) {
  public static final String FILE_NAME = "_ladle.json";
  public static final int FORMAT_VERSION = 2;

  public Manifest {
    requireNonNull(format, "it has no format");
    requireNonNull(counts, "it has no counts");
    requireNonNull(provenance, "it has no provenance");
    columns = List.copyOf(requireNonNull(columns, "it has no columns"));
    sortedBy = List.copyOf(requireNonNull(sortedBy, "it has no sortedBy"));
    files = List.copyOf(requireNonNull(files, "it has no files"));
  }

  /**
   * The version is the lowest that describes the data, so that older releases can still read it.
   */
  public static Manifest of(Dataset data, Counts counts, Provenance provenance) {
    return new Manifest(
        Math.max(data.format().manifestVersion(), provenance.manifestVersion()),
        data.format(),
        data.schema().columns(),
        data.sortedBy(),
        counts,
        data.files(),
        provenance);
  }

  /** Differs between any two versions of a partition. */
  public String identity() {
    return provenance.finishedAt()
        + (provenance.editedAt() == null ? "" : "/" + provenance.editedAt());
  }

  public Schema schema() {
    return new Schema(columns);
  }

  public FileLayout layout() {
    return new FileLayout(format, schema());
  }

  public Manifest withFormat(FileFormat other) {
    return new Manifest(formatVersion, other, columns, sortedBy, counts, files, provenance);
  }

  public Manifest withFiles(List<DataFile> others) {
    return new Manifest(formatVersion, format, columns, sortedBy, counts, others, provenance);
  }

  public long rows() {
    return files.stream().mapToLong(DataFile::rows).sum();
  }

  public long bytes() {
    return files.stream().mapToLong(DataFile::bytes).sum();
  }

  public static Manifest of(MergeResult merged, Provenance provenance) {
    return of(merged.data(), merged.counts(), provenance.withMerging(merged.rules()));
  }
}

package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A partition's {@code _ladle.json}. These records are the on-disk format: see docs/format.md.
 *
 * @param columnIds absent unless {@code sync} has given the table's columns ids
 * @param sortedBy the key by which the files, taken in order, strictly ascend; empty if none
 */
public record Manifest(
    int formatVersion,
    FileFormat format,
    List<Column> columns,
    @Nullable ColumnIds columnIds,
    List<String> sortedBy,
    Counts counts,
    List<DataFile> files,
    Provenance provenance) {
  public static final String FILE_NAME = "_ladle.json";
  public static final int FORMAT_VERSION = 3;

  public Manifest {
    requireNonNull(format, "it has no format");
    requireNonNull(counts, "it has no counts");
    requireNonNull(provenance, "it has no provenance");
    columns = List.copyOf(requireNonNull(columns, "it has no columns"));
    sortedBy = List.copyOf(requireNonNull(sortedBy, "it has no sortedBy"));
    files = List.copyOf(requireNonNull(files, "it has no files"));
  }

  public static Manifest of(Dataset data, Counts counts, Provenance provenance) {
    return new Manifest(
        FORMAT_VERSION,
        data.format(),
        data.schema().columns(),
        null,
        data.sortedBy(),
        counts,
        data.files(),
        provenance);
  }

  /** Differs between any two versions of a partition. */
  public String identity() {
    return provenance.finishedAt()
        + (provenance.editedAt() == null ? "" : "/" + provenance.editedAt())
        + (provenance.erasedAt() == null ? "" : "/" + provenance.erasedAt());
  }

  public Schema schema() {
    return new Schema(columns);
  }

  public FileLayout layout() {
    return new FileLayout(format, schema());
  }

  public Manifest withFormat(FileFormat other) {
    return new Manifest(
        formatVersion, other, columns, columnIds, sortedBy, counts, files, provenance);
  }

  public Manifest withFiles(List<DataFile> others) {
    return new Manifest(
        formatVersion, format, columns, columnIds, sortedBy, counts, others, provenance);
  }

  public long rows() {
    return files.stream().mapToLong(DataFile::rows).sum();
  }

  public long bytes() {
    return files.stream().mapToLong(DataFile::bytes).sum();
  }

  public Manifest withIds(@Nullable ColumnIds ids) {
    return new Manifest(
        formatVersion,
        format,
        columns,
        ids == null ? null : ids.within(schema()),
        sortedBy,
        counts,
        files,
        provenance);
  }

  /**
   * Returns the name that each column has in another partition of the same table, where that
   * differs.
   */
  public Map<String, String> namesIn(Manifest other) {
    Map<String, String> names = new HashMap<>();
    for (String column : schema().names()) {
      other.schema().names().stream()
          .filter(name -> !name.equals(column) && isSameColumn(column, other, name))
          .findFirst()
          .ifPresent(name -> names.put(column, name));
    }
    // A column that the other lacks may still bear the name that a renamed one has there.
    return schema().names().stream()
            .anyMatch(
                name ->
                    !names.containsKey(name)
                        && names.values().stream().anyMatch(name::equalsIgnoreCase))
        ? Map.of()
        : names;
  }

  /** Where an id is missing, it goes by the columns' names in the source. */
  public boolean isSameColumn(String column, Manifest other, String otherColumn) {
    Optional<Integer> own = columnIds == null ? Optional.empty() : columnIds.of(column);
    Optional<Integer> others =
        other.columnIds == null ? Optional.empty() : other.columnIds.of(otherColumn);
    if (own.isPresent() && others.isPresent()) {
      return own.equals(others);
    }
    return !sourceName(column).isEmpty()
        && sourceName(column).equalsIgnoreCase(other.sourceName(otherColumn));
  }

  /**
   * Returns a column's name in the source, or nothing for one that Ladle added or the source has
   * dropped.
   */
  public String sourceName(String column) {
    Provenance.Source source = provenance.source();
    return source != null
            && source.mysqlTypes().keySet().stream().anyMatch(column::equalsIgnoreCase)
        ? source.choices().sourceName(column)
        : "";
  }

  /** Returns the mask under which a column's values are stored. */
  public Optional<String> maskOf(String column) {
    ColumnChoices choices = choices();
    return choices.maskOf(choices.sourceName(column)).or(() -> choices.maskOf(column));
  }

  public ColumnChoices choices() {
    return provenance.source() == null ? ColumnChoices.NONE : provenance.source().choices();
  }
}

package dev.ladle.pipeline.exports;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.dataset.Dataset;
import java.util.List;
import java.util.function.Function;

/**
 * Which column of the files goes to which column in the source.
 *
 * @param positions for each of {@code columns}, its place in the files
 */
public record ColumnPairing(List<SourceColumn> columns, List<Integer> positions) {
  /**
   * {@code named} is what {@code --columns} lists. Text is matched by position, as in Sqoop, unless
   * its manifest's names all match the table's.
   */
  static ColumnPairing of(Dataset data, ExportTarget target, List<SourceColumn> named) {
    Relation table = target.relation();
    Schema schema = data.schema();
    List<SourceColumn> listed = named.isEmpty() ? table.columns() : named;
    boolean namesFit =
        named.isEmpty()
            ? schema.names().stream().allMatch(name -> table.find(name).isPresent())
            : named.stream().allMatch(column -> schema.indexOf(column.name()) >= 0);
    boolean text = !data.format().storesTypes();
    if (text && listed.size() == schema.size() && !(namesFit && named.isEmpty())) {
      return writable(target, listed, listed::indexOf);
    }
    if (!namesFit) {
      throw new LadleException(
          "%s has the columns %s, which do not match %s: %s. Name the ones that both have with"
              + " --columns.",
          data.directory(),
          String.join(", ", schema.names()),
          named.isEmpty() ? "those of " + table.name() : "--columns",
          String.join(", ", Relation.names(listed)));
    }
    return writable(
        target,
        listed.stream().filter(column -> schema.indexOf(column.name()) >= 0).toList(),
        column -> schema.indexOf(column.name()));
  }

  /** Finds each column of the target by its name, and passes over the others, as HCatalog does. */
  static ColumnPairing byName(
      Schema schema, String owner, ExportTarget target, List<SourceColumn> named) {
    List<SourceColumn> listed = named.isEmpty() ? target.relation().columns() : named;
    List<SourceColumn> missing =
        listed.stream()
            .filter(column -> target.takesValue(column) && schema.indexOf(column.name()) < 0)
            .toList();
    if (!missing.isEmpty()) {
      throw new LadleException(
          "%s lacks the columns %s of %s. Name the ones that both have with --columns.",
          owner, String.join(", ", Relation.names(missing)), target.relation().name());
    }
    return writable(target, listed, column -> schema.indexOf(column.name()));
  }

  private static ColumnPairing writable(
      ExportTarget target, List<SourceColumn> columns, Function<SourceColumn, Integer> position) {
    List<SourceColumn> writable = columns.stream().filter(target::takesValue).toList();
    if (writable.isEmpty()) {
      throw new LadleException(
          "The database computes every one of these columns itself. Name others with --columns.");
    }
    return new ColumnPairing(writable, writable.stream().map(position).toList());
  }

  Schema schema(Schema files) {
    return new Schema(positions.stream().map(files.columns()::get).toList());
  }
}

package dev.ladle.pipeline.imports;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.PartSpec;
import java.util.List;
import java.util.Optional;

/**
 * The columns that an import reads, and the kind of file that they go to.
 *
 * @param transform what is done to the rows on their way
 * @param dynamic the columns that choose each row's partition. They come last, and are not stored
 */
public record ImportLayout(
    RowMapping mapping, FileFormat format, BatchTransform transform, List<String> dynamic) {
  /** Returns the columns of the files. */
  Schema schema() {
    List<Column> read = mapping.schema().columns();
    return new Schema(read.subList(0, read.size() - dynamic.size()));
  }

  /**
   * Returns the name under which a column of the source is stored, which a Hive table can change.
   */
  Optional<String> storedName(Relation relation, String name) {
    return relation
        .find(name)
        .flatMap(source -> mapping.columns().stream().filter(source::selectsSameAs).findFirst())
        .map(SourceColumn::name);
  }

  /** Files with row groups are kept in key order, which spares a later merge its sort. */
  PartSpec spec(Location directory, Relation relation) {
    Schema schema = schema();
    List<String> key =
        relation.primaryKey().stream()
            .map(name -> storedName(relation, name).orElse(name))
            .toList();
    boolean sorted =
        format.rowGroups().isPresent()
            && dynamic.isEmpty()
            && key.stream().allMatch(name -> schema.indexOf(name) >= 0);
    return new PartSpec(directory, format, schema, sorted ? key : List.of());
  }
}

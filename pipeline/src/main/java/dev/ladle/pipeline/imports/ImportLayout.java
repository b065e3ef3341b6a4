package dev.ladle.pipeline.imports;

import dev.ladle.common.dataset.PartSpec;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import java.util.List;

/** The columns that an import reads, and the kind of file that they go to. */
public record ImportLayout(RowMapping mapping, FileFormat format) {
  Schema schema() {
    return mapping.schema();
  }

  /** Files with row groups are kept in key order, which spares a later merge its sort. */
  PartSpec spec(Location directory, Relation relation) {
    Schema schema = schema();
    List<String> key = relation.primaryKey();
    boolean sorted =
        format.rowGroups().isPresent() && key.stream().allMatch(name -> schema.indexOf(name) >= 0);
    return new PartSpec(directory, format, schema, sorted ? key : List.of());
  }
}

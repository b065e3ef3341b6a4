package dev.ladle.imports;

import dev.ladle.mapping.RowMapping;
import dev.ladle.mysql.Relation;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.PartSpec;
import dev.ladle.rows.Schema;
import dev.ladle.storage.Location;
import java.util.List;

/** The columns that an import reads, and the kind of file that they go to. */
public record Rows(RowMapping mapping, FileFormat format) {
  Schema schema() {
    return mapping.schema();
  }

  /**
   * Text is written as it arrives. Parquet is kept in key order, which spares a later merge its
   * sort.
   */
  PartSpec spec(Location directory, Relation relation) {
    Schema schema = schema();
    List<String> key = relation.primaryKey();
    boolean sorted = format.isParquet() && key.stream().allMatch(name -> schema.indexOf(name) >= 0);
    return new PartSpec(directory, format, schema, sorted ? key : List.of());
  }
}

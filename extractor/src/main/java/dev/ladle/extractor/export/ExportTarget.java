package dev.ladle.extractor.export;

import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table or procedure that takes the rows.
 *
 * @param generated the columns that MySQL computes, and takes no values for
 * @param counter the AUTO_INCREMENT column
 */
public record ExportTarget(Relation relation, List<String> generated, @Nullable String counter) {

  public boolean takesValue(SourceColumn column) {
    return !generated.contains(column.name());
  }
}

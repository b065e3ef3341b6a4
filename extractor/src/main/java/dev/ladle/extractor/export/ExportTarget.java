package dev.ladle.extractor.export;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table or procedure that takes the rows.
 *
 * @param generated the columns that the database computes, and takes no values for
 * @param counter the AUTO_INCREMENT column
 */
public record ExportTarget(Relation relation, List<String> generated, @Nullable String counter) {

  public boolean takesValue(SourceColumn column) {
    return !generated.contains(column.name());
  }

  /** {@code quoted} is its name in SQL. No parameters mean that it was not found. */
  public static ExportTarget procedure(
      String schema, String name, String quoted, List<SourceColumn> parameters) {
    if (parameters.isEmpty()) {
      throw new LadleException(
          "%s has no procedure %s that takes parameters. Check --call, and GRANT the account"
              + " EXECUTE on it.",
          schema, Words.quoted(name));
    }
    return new ExportTarget(
        new Relation(
            schema, name, quoted, parameters, List.of(), List.of(), Relation.Kind.VIEW, 1, ""),
        List.of(),
        null);
  }
}

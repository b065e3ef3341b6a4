package dev.ladle.extractor.export;

import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.Relation;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Where exported rows go, and by which statement. */
public sealed interface ExportMode {
  /** Adds rows. With a staging table, they reach the table all at once or not at all. */
  record Insert(String name, @Nullable Staging staging) implements ExportMode {}

  /** {@code clear} allows rows that are there already to be deleted. */
  record Staging(String name, boolean clear) {
    public void checkUsable(
        Relation table,
        BooleanSupplier isEmpty) { // A view could show the target, which clearing would then empty.

      if (!table.isTable()) {
        throw new LadleException("--staging-table " + table.name() + " is a view. Name a table.");
      }
      if (!clear && !isEmpty.getAsBoolean()) {
        throw new LadleException(
            "--staging-table "
                + table.name()
                + " is not empty. Add --clear-staging-table to delete its rows.");
      }
    }
  }

  /** Changes the rows that have the same key, and passes over the others. */
  record Update(String name, List<String> key) implements ExportMode {}

  /** Changes the rows that clash in a unique index, and adds the others. */
  record Upsert(String name, List<String> key) implements ExportMode {}

  /** Calls a stored procedure for each row. */
  record Call(String name) implements ExportMode {}

  /** Returns the name of the table or procedure. */
  String name();

  /** Returns the columns that identify a row, if the mode needs any. */
  default List<String> key() {
    return List.of();
  }

  default @Nullable Staging staging() {
    return null;
  }
}

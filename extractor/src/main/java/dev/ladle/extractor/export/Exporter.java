package dev.ladle.extractor.export;

import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Zone;
import java.io.IOException;
import java.util.List;

/** Writes rows into one table or procedure. */
public interface Exporter {
  /**
   * The rows to write.
   *
   * @param columns where each column of {@code schema} goes
   * @param zone the zone of the wall clocks among the values
   * @param estimate how many rows there are, or 0 if that is unknown
   */
  record Rows(
      ExportBatch.Source batches,
      Schema schema,
      List<SourceColumn> columns,
      Zone zone,
      Origin origin,
      long estimate) {}

  /**
   * What wrote the rows. In another tool's text, 0 may ask for the next id, and an empty field may
   * be a mistake. Elsewhere both are values.
   */
  enum Origin {
    COPY_OF_TABLE,
    TYPED_FILES,
    OTHER_TEXT
  }

  /** How many rows a dry run found fit, and the statement that would write one. */
  record Checked(long rows, String statement) {}

  ExportTarget target();

  /** Converts every value and has the server prepare the statement, and writes nothing. */
  Checked check(Rows rows) throws IOException;

  /** Commits each batch separately. A failure's message says how many rows were committed. */
  ExportResult export(Rows rows, int writers) throws IOException;
}

package dev.ladle.tables;

import dev.ladle.formats.dataset.Dataset;
import java.io.IOException;

/**
 * A change of a table's rows by another engine. Its files may differ from each other in their
 * columns.
 */
public interface ForeignChange {
  /** Visits the rows as Ladle last left them. */
  void before(Dataset.Visitor visitor) throws IOException;

  void after(Dataset.Visitor visitor) throws IOException;
}

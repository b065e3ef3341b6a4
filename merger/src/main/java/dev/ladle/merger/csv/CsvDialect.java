package dev.ladle.merger.csv;

import dev.ladle.common.run.UsageException;
import java.nio.charset.Charset;

/** What cannot be told from a CSV file itself. */
public record CsvDialect(String separator, Charset encoding) {
  public CsvDialect {
    if (separator.isEmpty() || separator.matches("(?s).*[\"\r\n].*")) {
      throw new UsageException(
          "--csv-separator cannot be empty, a quote or a line break. Give the character between"
              + " fields, such as ';'.");
    }
  }
}

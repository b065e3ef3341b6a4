package dev.ladle.merger.csv;

import dev.ladle.common.run.UsageException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** How a CSV file is written. A null separator is the one that its header shows. */
public record CsvDialect(@Nullable String separator, Charset encoding) {
  public CsvDialect {
    if (separator != null && (separator.isEmpty() || separator.matches("(?s).*[\"\r\n].*"))) {
      throw new UsageException(
          "--csv-separator cannot be empty, a quote or a line break. Give the character between"
              + " fields, such as ';'.");
    }
  }
}

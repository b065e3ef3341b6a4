package dev.ladle.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.merger.csv.CsvDialect;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says that the rows to merge or to export came from a spreadsheet. */
public final class CsvOptions {
  @Option(
      names = "--csv",
      description = "The new rows are a CSV file, whose header names the table's columns.")
  private boolean csv;

  @Option(
      names = "--csv-separator",
      paramLabel = "TEXT",
      description = "Between its fields (the comma, semicolon or tab of the header). \\t is a tab.")
  private @Nullable String separator;

  @Option(
      names = "--csv-encoding",
      paramLabel = "NAME",
      description = "Its encoding (UTF-8), such as windows-1252, GBK or UTF-16.")
  private @Nullable String encoding;

  public @Nullable CsvDialect dialect() {
    if (csv) {
      return new CsvDialect(separator == null ? null : separator.replace("\\t", "\t"), charset());
    }
    if (separator != null || encoding != null) {
      throw new UsageException(
          "--csv-separator and --csv-encoding describe a CSV file. Add --csv, or leave them out.");
    }
    return null;
  }

  private Charset charset() {
    try {
      return encoding == null ? UTF_8 : Charset.forName(encoding.strip());
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "--csv-encoding has the unknown encoding "
              + Words.quoted(String.valueOf(encoding))
              + ". Use a name such as UTF-8, windows-1252, GBK or UTF-16.");
    }
  }
}

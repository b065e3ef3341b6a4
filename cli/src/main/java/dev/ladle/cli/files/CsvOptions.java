package dev.ladle.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.merger.csv.CsvDialect;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says that the new side of a merge came from a spreadsheet. */
final class CsvOptions {
  @Option(
      names = "--csv",
      description = "Each --new-data is a CSV file whose header names columns of --onto.")
  private boolean csv;

  @Option(
      names = "--csv-separator",
      paramLabel = "TEXT",
      description = "Between its fields (a comma). \\t is a tab.")
  private @Nullable String separator;

  @Option(
      names = "--csv-encoding",
      paramLabel = "NAME",
      description = "Its encoding (UTF-8), such as windows-1252, GBK or UTF-16.")
  private @Nullable String encoding;

  @Nullable CsvDialect dialect() {
    if (csv) {
      return new CsvDialect(separator == null ? "," : separator.replace("\\t", "\t"), charset());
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

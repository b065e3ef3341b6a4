package dev.ladle.cli.sync;

import dev.ladle.cli.sqoop.SmallText;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * What to erase. Only the command line says that, since a file's {@code where} is the rows to copy.
 */
final class EraseOptions {
  private static final int MOST_BYTES = 8 << 20;
  private static final int MOST_PEOPLE = 100_000;

  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "The rows to erase: comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT.")
  @Nullable String condition;

  @Option(
      names = "--person",
      paramLabel = "VALUE",
      description =
          "Erase the rows that have this value in the table's --person-column. It can be repeated.")
  private List<String> people = new ArrayList<>();

  @Option(
      names = "--person-file",
      paramLabel = "FILE",
      description = "A local file with one such value on each line.")
  private @Nullable Path file;

  @Option(
      names = "--keep-current",
      description =
          "The source has anonymised the rows: erase all but the state that they have there.")
  boolean keepCurrent;

  @Option(
      names = "--clear-values",
      description = "Apply the table's masks and exclusions to every stored period.")
  boolean clearValues;

  /** Checks the options, and returns the people that they name, if any. */
  List<String> people() {
    if (Stream.of(condition != null, !people.isEmpty() || file != null, clearValues)
            .filter(given -> given)
            .count()
        != 1) {
      throw new UsageException(
          "Say what to erase with one of --where, --person and --clear-values.");
    }
    if (keepCurrent && clearValues) {
      throw new UsageException("--keep-current applies to --where and --person. Leave it out.");
    }
    if (people.stream().anyMatch(String::isBlank)) {
      throw new UsageException(
          "--person is empty. Check the variable that should have supplied it.");
    }
    List<String> all =
        Stream.concat(
                people.stream().map(String::strip),
                file == null ? Stream.empty() : read(file).stream())
            .toList();
    if (all.size() > MOST_PEOPLE) {
      throw new UsageException(
          "That is over the limit of %s people. Erase them in parts.", Words.number(MOST_PEOPLE));
    }
    return all;
  }

  private static List<String> read(Path file) {
    List<String> lines;
    try {
      // Text that is pasted from a page brings spaces that strip() leaves.
      lines =
          SmallText.read(Files.newInputStream(file), MOST_BYTES)
              .lines()
              .map(line -> line.replaceAll("^[\\h\\p{Cf}]++|(?<![\\h\\p{Cf}])[\\h\\p{Cf}]++$", ""))
              .toList();
    } catch (IOException e) {
      throw new UsageException(
          "Cannot read --person-file %s: %s. Name a local file in UTF-8, with one value on each"
              + " line.",
          file, Storage.reason(e));
    }
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).matches("[\"'\\u2018\\u201c#].*|.*[,;\\p{Cntrl}].*")) {
        throw new UsageException(
            "%s, line %s has quotes, a comment or several fields. Write one bare value on each"
                + " line, or give that one with --person.",
            file, i + 1);
      }
    }
    if (lines.stream().allMatch(String::isEmpty)) {
      throw new UsageException("--person-file %s names nobody. Check what wrote it.", file);
    }
    return lines.stream().filter(line -> !line.isEmpty()).toList();
  }
}

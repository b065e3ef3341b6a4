package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.pipeline.imports.ImportSource;
import dev.ladle.pipeline.imports.Splitting;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What an import reads. */
final class ImportSourceOptions {
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`");

  @Option(names = "--table", paramLabel = "NAME", description = "The table or view to read.")
  private @Nullable String table;

  @Option(
      names = "--columns",
      paramLabel = "COLS",
      description = "These columns, in this order (all).")
  private @Nullable String columns;

  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Only the table's rows that meet this.")
  private @Nullable String where;

  @Option(
      names = {"-e", "--query"},
      paramLabel = "SQL",
      description = "A SELECT to read instead, with WHERE $CONDITIONS in it.")
  private @Nullable String query;

  @Option(names = "--boundary-query", hidden = true)
  private @Nullable String boundaryQuery;

  @Option(names = "--split-limit", hidden = true)
  private long splitLimit;

  ImportSource source(Reporter reporter) {
    if ((table == null) == (query == null)) {
      throw new UsageException("Give exactly one of --table and --query.");
    }
    if (query == null) {
      return new ImportSource.Table(
          Values.table(requireNonNull(table)),
          Values.names(Values.withoutLastComma(columns)),
          where);
    }
    if (!query.contains("$CONDITIONS")) {
      throw new UsageException(
          "--query must hold $CONDITIONS in its WHERE clause. Inside a shell's double quotes, write"
              + " \\$CONDITIONS.");
    }
    if (where != null) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "As in Sqoop, --where is ignored beside --query. Put the condition into the query.");
    }
    return new ImportSource.Query(query, names(Values.withoutLastComma(columns)));
  }

  /**
   * Sqoop puts a window in the place of $CONDITIONS, and Ladle lays it over the query's result. The
   * clauses that come between the two make a difference.
   */
  void checkTakesWindow(Reporter reporter) {
    if (query == null) {
      return;
    }
    String later = QUOTED.matcher(query.substring(query.indexOf("$CONDITIONS"))).replaceAll(" ");
    for (String outer = ""; !outer.equals(later); later = later.replaceAll("\\([^()]*\\)", " ")) {
      outer = later;
    }
    if (later.matches("(?is).*\\bLIMIT\\s+\\d.*")) {
      throw new UsageException(
          "The LIMIT in --query would apply before the new rows are picked, and cut some of them"
              + " off. Leave it out.");
    }
    if (later.matches("(?is).*\\bGROUP\\s+BY\\b.*")) {
      reporter.warning(
          Warning.GROUPED_QUERY,
          "--check-column picks from the result of GROUP BY, so each group sums up all of its rows,"
              + " where Sqoop took only the new ones. For that, write the bounds into the query.");
    }
  }

  /**
   * A query's result names its columns without their tables, so {@code o.id} becomes {@code id}.
   */
  List<String> names(@Nullable String list) {
    return Values.names(
        query == null || list == null
            ? list
            : list.replaceAll("(^|,)\\s*(?:(?:`[^`]+`|[^`.,]+)\\.)+", "$1"));
  }

  Splitting splitting(ReadingOptions reading) {
    String by = reading.splitBy();
    // The commas of an expression do not divide it.

    ReadOptions read =
        reading.read(
            by != null
                    && (by.contains("(") || by.replaceAll("`[^`]*`", "").matches("(?s).*[-+*/%].*"))
                ? List.of(
                    query == null
                        ? by.strip()
                        : by.strip()
                            .replaceAll("(?<![\\w.'\"])(`[^`]+`|[A-Za-z_]\\w*)\\.(?=[\\w`])", ""))
                : names(by));
    if (query != null && read.splitBy().isEmpty() && read.readers() > 1) {
      throw new UsageException("--query needs --split-by with one of its columns, or -m 1.");
    }
    // Sqoop takes a limit below 1 for none.
    return new Splitting(read, boundaryQuery, Math.max(0, splitLimit));
  }
}

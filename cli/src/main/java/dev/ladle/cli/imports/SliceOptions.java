package dev.ladle.cli.imports;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.pipeline.imports.AddedSlice;
import dev.ladle.pipeline.imports.DaySlice;
import dev.ladle.pipeline.imports.ModifiedSlice;
import dev.ladle.pipeline.imports.Slice;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which rows an import reads: a day's, or those since the last import. */
final class SliceOptions {
  private enum Mode {
    APPEND,
    LASTMODIFIED
  }

  @Option(
      names = "--dt",
      paramLabel = "DAY",
      description = "Only the rows whose --check-column falls on this day.")
  private @Nullable LocalDate day;

  @Option(
      names = "--incremental",
      paramLabel = "MODE",
      description = "append: the rows above --last-value. lastmodified: those stamped since.")
  private @Nullable Mode mode;

  @Option(
      names = "--check-column",
      paramLabel = "COL",
      description = "The column that tells which rows are new.")
  private @Nullable String column;

  @Option(
      names = "--check-unit",
      paramLabel = "UNIT",
      description = "What an integer stamp counts: seconds or millis.")
  private CheckColumns.@Nullable Unit unit;

  @Option(
      names = "--last-value",
      paramLabel = "VALUE",
      description = "Where the last import ended. Each prints the next.")
  private @Nullable String lastValue;

  @Nullable LocalDate day() {
    return day;
  }

  boolean isIncremental() {
    return mode != null;
  }

  boolean appends() {
    return mode == Mode.APPEND;
  }

  /** True if rows that were imported before can come again, changed. */
  boolean readsChanges() {
    return day != null || mode == Mode.LASTMODIFIED;
  }

  /** {@code savedValue} is a job's, and takes the place of {@code --last-value}. */
  Slice slice(ImportSourceOptions source, @Nullable String savedValue, Reporter reporter) {
    if (day != null && (mode != null || lastValue != null)) {
      throw new UsageException(
          "--dt is a window of its own. Leave out --incremental and --last-value, or leave out"
              + " --dt.");
    }
    if (day == null && mode == null) {
      if (column != null || unit != null) {
        throw new UsageException(
            "--check-column and --check-unit need --incremental or --dt. Add one, or leave them"
                + " out.");
      }
      if (lastValue != null) {
        reporter.warning(
            Warning.IGNORED_OPTION,
            "Without --incremental, --last-value is ignored and every row is read.");
      }
      return Slice.WHOLE;
    }
    List<String> columns = source.names(column);
    if (columns.isEmpty() || (mode != null && columns.size() > 1)) {
      throw new UsageException(
          (day != null ? "--dt" : "--incremental")
              + " needs one --check-column, which tells which rows are new. Name it.");
    }
    source.checkTakesWindow(reporter);
    if (day != null) {
      return new DaySlice(day, columns, unit);
    }
    if (appends() && unit != null) {
      throw new UsageException(
          "--check-unit does not apply to --incremental append. Leave it out.");
    }
    String from = savedValue != null ? savedValue : lastValue;
    return appends()
        ? new AddedSlice(columns.get(0), from)
        : new ModifiedSlice(columns.get(0), from, unit);
  }
}

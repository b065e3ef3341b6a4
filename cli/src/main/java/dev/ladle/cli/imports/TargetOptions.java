package dev.ladle.cli.imports;

import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.cli.options.InputTextOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.imports.IfExists;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where one import goes, and what becomes of the rows that are there. */
final class TargetOptions {
  @Option(
      names = "--target-dir",
      paramLabel = "DIR",
      description = "Where the rows go (a directory named like the table).")
  private @Nullable String directory;

  @Option(
      names = "--delete-target-dir",
      description = "Replace the target once the new data is complete.")
  private boolean replace;

  @Option(names = "--append", description = "Add the rows to those in the target.")
  private boolean append;

  @Option(
      names = "--merge-key",
      paramLabel = "COLS",
      description = "Merge changed rows into the target by these columns.")
  private @Nullable String mergeKey;

  @Mixin private InputTextOptions oldText = new InputTextOptions();

  @Nullable String directory() {
    return directory;
  }

  /** Returns an option that says where rows go, if one is given. */
  @Nullable String placement() {
    return directory != null
        ? "--target-dir"
        : append ? "--append" : replace ? "--delete-target-dir" : null;
  }

  /** True if the rows are to join those that are there. */
  boolean keepsRows() {
    return append || mergeKey != null;
  }

  boolean replaces() {
    return replace;
  }

  IfExists ifExists(
      SliceOptions slice,
      HiveTableOptions hive,
      boolean hcatalog,
      FileFormat format,
      Reporter reporter) {
    boolean appends = append || slice.appends();
    boolean merges = mergeKey != null && slice.readsChanges() && !appends;
    if (replace && (appends || merges)) {
      throw new UsageException(
          "--delete-target-dir would discard the rows that "
              + (merges ? "--merge-key" : append ? "--append" : "--incremental append")
              + " keeps. Leave one out.");
    }
    if (mergeKey != null && !merges) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "As in Sqoop, --merge-key is ignored "
              + (appends ? "when rows are appended" : "without --incremental lastmodified")
              + ", so nothing is merged.");
    }
    TextLayout text = format.textLayout();
    if (oldText.isGiven() && (!merges || text == null)) {
      reporter.notice("No text is merged into, so the --input-* options are ignored.");
    }
    if (merges) {
      if (text != null && text.raw()) {
        throw new UsageException(
            "--merge-key reads its rows back, which --allow-broken-rows rules out. Use --escaped-by"
                + " or --as-parquetfile instead.");
      }
      return new IfExists(
          IfExists.Action.MERGE,
          MergeSpec.upsert(Values.names(mergeKey)).key(),
          text != null && oldText.isGiven() ? oldText.over(text) : null);
    }
    if (hcatalog) {
      return IfExists.APPEND;
    }
    if (hive.isEnabled()) {
      if (hive.overwrites() && (appends || slice.isIncremental())) {
        reporter.warning(
            Warning.ROWS_DISCARDED,
            "--hive-overwrite discards the rows that are there, so only the new ones remain.");
      }
      return hive.overwrites() ? IfExists.REPLACE : IfExists.APPEND;
    }
    return appends ? IfExists.APPEND : replace ? IfExists.REPLACE : IfExists.REFUSE;
  }
}

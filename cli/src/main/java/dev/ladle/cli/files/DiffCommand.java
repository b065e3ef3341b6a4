package dev.ladle.cli.files;

import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.pipeline.files.DiffJob;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Compare two partitions by key, whoever wrote them.",
      "Exit 3 means that they differ."
    },
    footer = {
      "  ladle diff dwd/dt=2024-03-01 dwd/dt=2024-03-02",
      "  ladle diff /sqoop/orders /ladle/orders --merge-key id --fields-terminated-by '\\t'"
          + " --output diff.csv"
    })
public final class DiffCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "OLD", description = "A partition, or one file.")
  private String old;

  @Parameters(index = "1", paramLabel = "NEW", description = "The one to compare it with.")
  private String now;

  @Option(
      names = "--merge-key",
      paramLabel = "COLS",
      description =
          "The columns that identify a row (the manifest's). With none, whole rows are compared.")
  private @Nullable String key;

  @Option(
      names = "--exclude-columns",
      paramLabel = "COLS",
      description = "Columns to leave out, by name or as in 'etl_*'.")
  private @Nullable String excluded;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "Write every difference to this new CSV file.")
  private @Nullable String output;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of wall clocks, and of Sqoop's milliseconds (the manifest's).")
  private @Nullable ZoneId zone;

  @Mixin private ForeignTextOptions text = new ForeignTextOptions();
  @Mixin private StorageOptions storageOptions = new StorageOptions();
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {
    Storage storage = storageOptions.open(context);
    DiffJob.Report report =
        new DiffJob(
                storage.resolve(old),
                storage.resolve(now),
                text.describe(),
                Values.names(key),
                Values.names(excluded),
                zone == null ? null : zone.getId(),
                output == null ? null : storage.resolve(output))
            .run(context.tasks(Engine.THREADS, context.reporter()));
    DiffSummary rows = report.rows();
    Map<String, Object> fields =
        new HashMap<>(
            Map.of(
                "differs",
                report.differs(),
                "key",
                report.key(),
                "oldRows",
                report.oldRows(),
                "newRows",
                report.newRows(),
                "changedColumns",
                rows.byColumn(),
                "samples",
                rows.samples(),
                "onlyInOld",
                report.onlyOld(),
                "onlyInNew",
                report.onlyNew()));
    List.of("added", "removed", "changed")
        .forEach(change -> fields.put(change, rows.count(change)));
    return new Result(
        report.differs() ? Result.DIFFERENCES : Result.SUCCESS, lines(report), fields);
  }

  private static List<String> lines(DiffJob.Report report) {
    DiffSummary rows = report.rows();
    List<String> lines =
        new ArrayList<>(
            List.of(
                String.format(
                    Locale.ROOT,
                    "Compared %,d with %s %s: %s",
                    report.oldRows(),
                    Words.count(report.newRows(), "row"),
                    report.key().isEmpty()
                        ? "as whole rows"
                        : "by " + String.join(", ", report.key()),
                    report.differs()
                        ? String.format(
                            Locale.ROOT,
                            "%,d added, %,d removed, %,d changed",
                            rows.count("added"),
                            rows.count("removed"),
                            rows.count("changed"))
                        : "no differences")));
    report.onlyOld().forEach(column -> lines.add("  column   " + column + " is only in OLD"));
    report.onlyNew().forEach(column -> lines.add("  column   " + column + " is only in NEW"));
    rows.byColumn()
        .forEach(
            (column, count) ->
                lines.add("  column   " + column + " differs in " + Words.count(count, "row")));
    rows.samples()
        .forEach(
            sample ->
                lines.add(
                    String.format(Locale.ROOT, "  %-9s%s", sample.change(), sample.key())
                        + sample.cells().stream()
                            .map(
                                cell ->
                                    ", "
                                        + cell.column()
                                        + ": "
                                        + shown(cell.before())
                                        + " -> "
                                        + shown(cell.after()))
                            .collect(joining())));
    return lines;
  }

  private static String shown(@Nullable String value) {
    return value == null ? "NULL" : Words.quoted(value);
  }
}

package dev.ladle.cli.files;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.merger.update.RowEdit;
import dev.ladle.pipeline.files.EditJob;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** All that {@code update} and {@code delete} share. */
final class EditOptions {
  /** The names of the components are JSON fields that scripts read. */
  private record Summary(String path, long read, long updated, long deleted) {}

  @Mixin private PartitionOptions copy = new PartitionOptions();

  @Option(
      names = "--where",
      required = true,
      paramLabel = "SQL",
      description =
          "Which rows: comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT. TRUE is all.")
  private String where;

  @Option(
      names = "--all-partitions",
      description = "Change each partition of the table, which DIR then names.")
  private boolean allPartitions;

  @Option(names = "--dry-run", description = "Count the rows, and change nothing.")
  private boolean dryRun;

  @Mixin private ForeignTextOptions text = new ForeignTextOptions();
  @Mixin private StorageOptions storage = new StorageOptions();
  @Mixin JsonOption json;

  /** With no assignments, the rows are deleted. */
  Result run(List<String> assignments, CommandContext context) throws IOException {
    EditJob job =
        new EditJob(
            new RowEdit(where, assignments),
            text.describe(),
            dryRun,
            context.tasks(Engine.THREADS, context.reporter()));
    List<Summary> partitions =
        run(job, context).stream()
            .map(
                report ->
                    new Summary(
                        report.partition().toString(),
                        report.counts().read(),
                        report.counts().updated(),
                        report.counts().deleted()))
            .toList();
    String verb =
        assignments.isEmpty()
            ? (dryRun ? "Would delete" : "Deleted")
            : (dryRun ? "Would update" : "Updated");
    List<String> lines =
        partitions.stream()
            .map(
                each ->
                    verb
                        + " "
                        + Words.number(each.updated + each.deleted)
                        + " of "
                        + Words.count(each.read, "row")
                        + " in "
                        + each.path)
            .toList();
    return new Result(Result.SUCCESS, lines, Map.of("dryRun", dryRun, "partitions", partitions));
  }

  private List<EditJob.Report> run(EditJob job, CommandContext context) throws IOException {
    Storage files = storage.open(context);
    Location path = copy.path(files);
    if (path != null) {
      return job.run(path, allPartitions);
    }
    SyncPeriod period = copy.period(context);
    if (allPartitions && period != null) {
      throw new UsageException("Give only one of --dt and --all-partitions.");
    }
    Table table = copy.table(context, files).open(context.reporter());
    PeriodPartition place = allPartitions ? null : CopyFinder.find(table, period);
    if (table.format() == TableFormat.ICEBERG) {
      return job.run(table, place == null ? null : place.period());
    }
    return job.run(place == null ? table.location() : place.location(), allPartitions);
  }
}

package dev.ladle.cli.files;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.merger.update.RowEdit;
import dev.ladle.pipeline.files.EditJob;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** All that {@code update} and {@code delete} share. */
final class EditOptions {
  /** The names of the components are JSON fields that scripts read. */
  private record Summary(String path, long read, long updated, long deleted) {}

  @Parameters(paramLabel = "DIR", description = "A partition, or a table's directory.")
  private String directory;

  @Option(
      names = "--where",
      required = true,
      paramLabel = "SQL",
      description =
          "Which rows: comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT. TRUE is all.")
  private String where;

  @Option(
      names = "--all-partitions",
      description = "DIR is a table: change each of its partitions.")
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
            RunContext.of(Engine.THREADS, context.reporter()));
    List<Summary> partitions =
        job.run(storage.open(context).resolve(directory), allPartitions, dryRun).stream()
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
}

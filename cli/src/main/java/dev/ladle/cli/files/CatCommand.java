package dev.ladle.cli.files;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.condition.Literals;
import dev.ladle.merger.edit.RowView;
import dev.ladle.pipeline.run.StoredChanges;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Show the rows of a partition or a file.",
    footer = {
      "  ladle cat dwd/dt=2024-03-01 --limit 20",
      "  ladle cat dwd/dt=2024-03-01 --format csv > orders.csv",
      "  ladle cat old/part-m-00000 --schema 'id int, name string' --fields-terminated-by '\\t'"
    })
public final class CatCommand extends Subcommand {
  private enum Format {
    TABLE,
    CSV,
    JSONL
  }

  @Mixin private PartitionOptions copy = new PartitionOptions();

  @Option(
      names = "--deleted",
      description = "Show the keys of the rows that a day deleted or marked, from its increment.")
  private boolean deleted;

  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Only the rows that meet this condition.")
  private @Nullable String where;

  @Option(
      names = "--format",
      paramLabel = "HOW",
      description = "table (the default), csv or jsonl.")
  private Format format = Format.TABLE;

  @Option(names = "--limit", paramLabel = "ROWS", description = "Stop after so many rows.")
  private long limit = Long.MAX_VALUE;

  @Mixin private ForeignTextOptions text = new ForeignTextOptions();
  @Mixin private StorageOptions storage = new StorageOptions();

  private Dataset open(ForeignText described, CommandContext context) throws IOException {
    Storage files = storage.open(context);
    Location path = copy.path(files);
    if (deleted) {
      return StoredChanges.deletedKeys(copy.increment(context, files));
    }
    return path != null
        ? Tables.data(path, "The path", described)
        : copy.table(context, files).openDay(copy.period(context), described, context.reporter());
  }

  @Override
  public Result run(CommandContext context) throws IOException {
    if (limit < 0) {
      throw new UsageException("--limit cannot be negative. Leave it out to see every row.");
    }
    ForeignText described = text.describe();
    Dataset data = open(described.withNestedAsText(), context);
    described.warnIfUnused(List.of(data), context.reporter());
    Predicate<RowView> wanted =
        where == null
            ? row -> true
            : Conditions.compile(where, "--where", data.schema(), data.format());
    RowView view = new RowView(data.schema());
    PrintWriter out = context.out();
    Literals values = new Literals(data.format());
    RowPrinter printer =
        switch (format) {
          case TABLE -> new TablePrinter(data.schema(), out);
          case CSV -> RowPrinter.csv(data.schema(), out);
          case JSONL -> RowPrinter.jsonLines(data.schema(), out);
        };
    long left = limit;
    for (DataFile file : data.files()) {
      try (BatchReader in = data.read(file)) {
        // checkError also flushes, and turns true once nobody reads the output.
        for (Batch rows; left > 0 && !out.checkError() && (rows = in.next()) != null; ) {
          for (int row = 0; row < rows.size() && left > 0; row++) {
            view.pointAt(rows, row);
            if (wanted.test(view)) {
              printer.print(values.show(rows, row));
              left--;
            }
          }
        }
      }
      if (left == 0 || out.checkError()) {
        break;
      }
    }
    printer.finish();
    return Result.text();
  }
}

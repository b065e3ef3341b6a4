package dev.ladle.cli.files;

import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.SourceNameOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.condition.Literals;
import dev.ladle.merger.edit.RowView;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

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

  @Parameters(arity = "0..1", paramLabel = "DIR", description = "A partition, or one file.")
  private @Nullable String path;

  @Mixin private WarehouseOptions warehouse = new WarehouseOptions();
  @Mixin private SourceNameOption source = new SourceNameOption();

  @Option(
      names = "--dt",
      paramLabel = "DAY",
      description = "With --table, the day or hour to show (the latest).")
  private @Nullable AskedPeriod day;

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

  private static SyncPeriod period(AskedPeriod asked, CommandContext context) {
    return requireNonNullElseGet(
        asked.fixed(),
        () ->
            asked.first(
                LocalDateTime.now(context.clock().withZone(ZoneId.systemDefault())), false));
  }

  @Override
  public Result run(CommandContext context) throws IOException {
    if (limit < 0) {
      throw new UsageException("--limit cannot be negative. Leave it out to see every row.");
    }
    ForeignText described = text.describe();
    if (path == null
        ? !warehouse.isGiven()
        : warehouse.isGiven() || warehouse.hive().isGiven() || day != null) {
      throw new UsageException(
          "Give either a directory, or --table with the options that tell sync where its copy"
              + " lies.");
    }
    Storage files = storage.open(context);
    Dataset data =
        path != null
            ? Tables.data(files.resolve(path), "The path", described.withNestedAsText())
            : warehouse
                .finder(context, files, source::database)
                .openDay(
                    day == null ? null : period(day, context),
                    described.withNestedAsText(),
                    context.reporter());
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

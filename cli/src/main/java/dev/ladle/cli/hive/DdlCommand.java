package dev.ladle.cli.hive;

import dev.ladle.catalog.Registrar;
import dev.ladle.catalog.ddl.DdlPrinter;
import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Print the Hive statements that make a table of a directory.",
      "They are safe to repeat, and need no metastore: run them in Beeline."
    },
    footer = {
      "  ladle ddl hdfs:///warehouse/shop/dwd_orders --hive-database shop > orders.sql",
      "  ladle ddl hdfs:///warehouse/shop/dwd_orders/dt=2024-03-01 --hive-database shop"
    })
public final class DdlCommand extends Subcommand {
  @Parameters(
      paramLabel = "DIR",
      description = "A table's directory, one of its partitions, or data without partitions.")
  private String directory;

  @Option(names = "--hive-database", paramLabel = "DB", description = "The database (default).")
  private String database = "default";

  @Option(
      names = "--hive-table",
      paramLabel = "NAME",
      description = "The table (its directory's name).")
  private @Nullable String table;

  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {
    DdlPrinter printer = new DdlPrinter();
    new Registrar(printer, context.reporter())
        .registerDirectory(storageOptions.open(context).resolve(directory), database, table);
    List<String> statements = printer.statements();
    return new Result(
        Result.SUCCESS,
        statements.stream().map(statement -> statement + ";").toList(),
        Map.of("statements", statements));
  }
}

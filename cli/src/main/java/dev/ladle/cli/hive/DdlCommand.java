package dev.ladle.cli.hive;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.SourceNameOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.hive.Registrar;
import dev.ladle.tables.hive.StoredTable;
import dev.ladle.tables.hive.ddl.DdlPrinter;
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
      arity = "0..1",
      paramLabel = "DIR",
      description = "A table's directory, one of its partitions, or data without partitions.")
  private @Nullable String directory;

  @Mixin private WarehouseOptions warehouse = new WarehouseOptions();
  @Mixin private SourceNameOption source = new SourceNameOption();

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
    Registrar registrar = new Registrar(printer, context.reporter());
    Storage storage = storageOptions.open(context);
    if (directory != null ? warehouse.namesDirectory() : !warehouse.isGiven()) {
      throw new UsageException(
          "Give either a directory, or --table with the options that tell sync where its copy"
              + " lies.");
    }
    if (table != null && (directory == null || warehouse.hive().namesTables())) {
      throw new UsageException(
          "--hive-table names the table of a directory. Leave it out, and use"
              + " --hive-snapshot-table.");
    }
    if (directory != null && !warehouse.hive().namesTables()) {
      registrar.registerDirectory(storage.resolve(directory), warehouse.hive().database(), table);
    } else {
      registerCopy(registrar, storage, context);
    }
    List<String> statements = printer.statements();
    return new Result(
        Result.SUCCESS,
        statements.stream().map(statement -> statement + ";").toList(),
        Map.of("statements", statements));
  }

  /**
   * Prints the tables that sync would keep. The metastore is asked only for a location that no
   * option gives.
   */
  private void registerCopy(Registrar registrar, Storage storage, CommandContext context)
      throws IOException {
    Location snapshots =
        directory != null ? storage.resolve(directory) : warehouse.snapshots(storage);
    if (snapshots == null || !snapshots.exists()) {
      snapshots =
          warehouse.finder(context, storage, source::database).open(context.reporter()).location();
    }
    HiveNames names =
        warehouse.hiveNames(
            warehouse.namesTable()
                ? warehouse.table()
                : StoredTable.holding(snapshots).directory().name().replaceFirst("^dwd_", ""),
            source::database);
    if (names.snapshots() != null) {
      registrar.registerDirectory(
          snapshots, names.snapshots().database(), names.snapshots().table());
    }
    Location increments = warehouse.increments(storage);
    if (names.increments() != null
        && increments != null
        && !new DirectoryTable(increments).state().isEmpty()) {
      registrar.registerDirectory(
          increments, names.increments().database(), names.increments().table());
    }
  }
}

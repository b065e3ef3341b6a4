package dev.ladle.cli.options;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Partition;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.Registrar;
import dev.ladle.tables.hive.StoredTable;
import dev.ladle.tables.hive.TableName;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The Hive table in which a command registers the directory that it writes. */
public final class RegisterOptions {
  @Option(
      names = "--hive-database",
      paramLabel = "DB",
      description =
          "Register the result in this Hive database: as a partition, if it is named like dt=DAY.")
  private @Nullable String database;

  @Option(
      names = "--hive-table",
      paramLabel = "NAME",
      description = "The table there (its directory's name).")
  private @Nullable String table;

  @Mixin private MetastoreOptions metastore;

  /** Publishes {@code target}, and registers it if that was asked for. */
  public Partition around(
      CommandContext context, Storage storage, Location target, Registrar.Publisher publisher)
      throws IOException {
    if (database == null) {
      if (table != null || metastore.isGiven()) {
        throw new UsageException(
            (table != null ? "--hive-table" : "--hive-metastore")
                + " is used only with --hive-database. Give that too.");
      }
      return publisher.publish((format, schema) -> {});
    }
    TableName name = StoredTable.holding(target).name(database, table);
    try (Catalog catalog = MetastoreOptions.connect(metastore.site(context), storage)) {
      return new Registrar(catalog, context.reporter()).around(publisher, target, name);
    }
  }
}

package dev.ladle.cli.options;

import dev.ladle.cli.command.Context;
import dev.ladle.hive.Registration;
import dev.ladle.hive.StoredTable;
import dev.ladle.partition.Published;
import dev.ladle.run.UsageException;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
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
  public Published around(
      Context context, Storage storage, Location target, Registration.Publisher publisher)
      throws IOException {
    if (database == null) {
      if (table != null || metastore.isGiven()) {
        throw new UsageException(
            (table != null ? "--hive-table" : "--hive-metastore")
                + " is used only with --hive-database. Give that too.");
      }
      return publisher.publish((format, schema) -> {});
    }
    storage.loadSite();
    return Registration.around(
        publisher,
        target,
        StoredTable.holding(target).name(database, table),
        metastore.site(context),
        context.reporter());
  }
}

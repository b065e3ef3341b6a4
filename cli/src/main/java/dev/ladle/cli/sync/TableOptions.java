package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.MetastoreOptions;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.changes.window.WindowChanges;
import dev.ladle.pipeline.sync.Retention;
import dev.ladle.pipeline.sync.SyncRequest;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** All that can be said of one table's night. */
final class TableOptions {
  @Mixin private ConnectionOptions connection;
  @Mixin private WarehouseOptions warehouse;
  @Mixin private SyncSourceOptions source;
  @Mixin private DayOptions days;
  @Mixin private ReadingOptions reading;
  @Mixin private PolicyOptions policy;

  @Option(
      names = "--verify",
      description = "Compare the new snapshot with MySQL, and exit 3 if they differ.")
  private boolean verify;

  @Option(
      names = "--keep-snapshots",
      paramLabel = "N",
      description = "Remove all but the last N snapshots.")
  private @Nullable Integer keepSnapshots;

  @Option(
      names = "--keep-increments",
      paramLabel = "N",
      description = "Remove all but the last N increments.")
  private @Nullable Integer keepIncrements;

  @Option(names = "--keep-monthly", description = "Also keep each month's last snapshot.")
  private boolean keepMonthly;

  @Option(
      names = "--hive-database",
      paramLabel = "DB",
      description = "Keep the tables ods_TABLE and dwd_TABLE in this Hive database.")
  private @Nullable String hiveDatabase;

  @Mixin private MetastoreOptions metastore;
  @Mixin private StoringOptions storing;

  TableJob job(CommandContext context, Storage storage) throws IOException {
    if (hiveDatabase == null && metastore.isGiven()) {
      throw new UsageException(
          "--hive-metastore is used only with --hive-database. Give that too.");
    }
    List<Login> logins = connection.logins(context, storage);
    SyncRequest request =
        new SyncRequest(
            source.request(warehouse.table(), logins.size()),
            days.target(warehouse, storage),
            days.timing(),
            WindowChanges::new,
            storing.storing(),
            policy.policy(),
            policy.oldRows(),
            reading.read());
    TableJob.Hive hive =
        hiveDatabase == null
            ? null
            : new TableJob.Hive(metastore.site(context), hiveDatabase, storage);
    return new TableJob(
        warehouse.table(),
        logins,
        request,
        new Retention(keepSnapshots, keepIncrements, keepMonthly),
        verify,
        hive);
  }
}

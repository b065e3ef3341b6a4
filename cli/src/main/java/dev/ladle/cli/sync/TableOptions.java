package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.changes.window.WindowChanges;
import dev.ladle.pipeline.hive.HiveNames;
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

  @Mixin private StoringOptions storing;

  TableJob job(CommandContext context, Storage storage) throws IOException {
    boolean usesHive = warehouse.hive().isGiven();
    List<Login> logins = connection.logins(context, storage);
    HiveNames names =
        usesHive ? warehouse.hive().names(warehouse.table(), logins.get(0)::database) : null;
    SyncRequest request =
        new SyncRequest(
            source.request(warehouse.table(), logins.size()),
            days.timing(),
            WindowChanges::new,
            storing.storing(),
            policy.policy(),
            policy.oldRows(),
            reading.read());
    TableJob.Hive hive =
        names == null
            ? null
            : new TableJob.Hive(warehouse.hive().metastore().site(context), names, storage);
    return new TableJob(
        warehouse.table(),
        logins,
        request,
        days.target(warehouse, names, storage),
        new Retention(keepSnapshots, keepIncrements, keepMonthly),
        verify,
        hive);
  }
}

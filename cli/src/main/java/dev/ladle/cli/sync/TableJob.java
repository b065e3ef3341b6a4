package dev.ladle.cli.sync;

import dev.ladle.hive.MetastoreSite;
import dev.ladle.mysql.Login;
import dev.ladle.partition.Published;
import dev.ladle.run.Engine;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import dev.ladle.sync.Day;
import dev.ladle.sync.HiveTables;
import dev.ladle.sync.Registry;
import dev.ladle.sync.Retention;
import dev.ladle.sync.Server;
import dev.ladle.sync.Sync;
import dev.ladle.sync.SyncRequest;
import dev.ladle.table.SourceTable;
import dev.ladle.verify.Comparing;
import dev.ladle.verify.Leeway;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's night, ready to run. */
record TableJob(
    String name,
    List<Login> logins,
    SyncRequest request,
    Retention retention,
    boolean verify,
    @Nullable Hive hive) {
  /** Where to register the table. */
  record Hive(MetastoreSite site, String database, Storage storage) {}

  void run(
      List<Server> servers, Engine engine, boolean dryRun, TableReport report, Reporter reporter)
      throws IOException {
    try (Registry registry =
        hive == null
            ? Registry.NONE
            : HiveTables.connect(hive.site, hive.database, name, hive.storage, reporter)) {
      Sync sync = new Sync(request, servers, registry, engine, reporter);
      report.asked(sync.day());
      if (dryRun) {
        report.planned(sync.rehearse());
        return;
      }
      sync.run(
          retention,
          new Sync.Listener() {
            private boolean madeSnapshot;

            @Override
            public void published(Day day) {
              report.published(day);
              madeSnapshot = true;
            }

            @Override
            public boolean accept(Published latest) throws IOException {
              report.latest(latest);
              return !verify
                  || agreesWithSource(
                      latest,
                      new Leeway(request.timing().lookback(), madeSnapshot),
                      servers,
                      report,
                      reporter);
            }

            @Override
            public void removed(List<Location> partitions) {
              report.removed(partitions);
            }
          });
    }
  }

  private boolean agreesWithSource(
      Published snapshot,
      Leeway leeway,
      List<Server> servers,
      TableReport report,
      Reporter reporter)
      throws IOException {
    Instant startedAt = Instant.now();
    SourceTable table =
        SourceTable.behind(servers.stream().map(Server::database).toList(), snapshot);
    VerificationSummary summary =
        VerificationSummary.of(
            snapshot,
            new Comparing(table, request.reading(), reporter).verify(snapshot, leeway),
            startedAt);
    report.verified(summary, summary.lines(), summary.differs());
    return !summary.differs();
  }
}

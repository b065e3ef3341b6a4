package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.metastore.MetastoreSite;
import dev.ladle.cli.options.MetastoreOptions;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.Partition;
import dev.ladle.common.table.directory.DirectoryTable;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.hive.HiveLocator;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.sync.PeriodResult;
import dev.ladle.pipeline.sync.Retention;
import dev.ladle.pipeline.sync.Sync;
import dev.ladle.pipeline.sync.SyncCatalog;
import dev.ladle.pipeline.sync.SyncRequest;
import dev.ladle.pipeline.sync.SyncTarget;
import dev.ladle.pipeline.verify.Verifier;
import dev.ladle.pipeline.verify.VerifyOptions;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's night, ready to run. */
record TableJob(
    String name,
    List<Login> logins,
    SyncRequest request,
    SyncTarget.Asked target,
    Retention retention,
    boolean verify,
    @Nullable Hive hive) {
  /** Where to register the table. */
  record Hive(MetastoreSite site, HiveNames names, Storage storage) {}

  /** Returns the directories and the Hive tables that it writes. */
  List<String> places() {
    Stream<@Nullable Object> tables =
        hive == null
            ? Stream.empty()
            : Stream.of(hive.names.snapshots(), hive.names.increments(), hive.names.latest());
    return Stream.concat(Stream.of(target.snapshots(), target.increments()), tables)
        .filter(Objects::nonNull)
        .map(String::valueOf)
        .toList();
  }

  void run(List<SourceServer> servers, RunContext context, boolean dryRun, TableReport report)
      throws IOException {
    try (Catalog catalog =
        hive == null ? null : MetastoreOptions.connect(hive.site, hive.storage)) {
      SyncCatalog tables =
          hive == null
              ? SyncCatalog.none(target, DirectoryTable::new)
              : SyncCatalog.of(
                  new HiveLocator(
                      requireNonNull(catalog),
                      hive.storage,
                      DirectoryTable::new,
                      context.reporter()),
                  hive.names,
                  target);
      Sync sync = new Sync(request, servers, tables, context);
      report.asked(sync.day());
      if (dryRun) {
        report.planned(sync.dryRun());
        return;
      }
      sync.run(
          retention,
          new Sync.Listener() {
            private boolean madeSnapshot;

            @Override
            public void published(PeriodResult day) {
              report.published(day);
              madeSnapshot = true;
            }

            @Override
            public boolean accept(LatestSnapshot latest) throws IOException {
              report.latest(latest.published());
              return !verify
                  || agreesWithSource(
                      latest,
                      new VerifyOptions(request.timing().lookback(), madeSnapshot),
                      servers,
                      report,
                      context);
            }

            @Override
            public void removed(List<Location> partitions) {
              report.removed(partitions);
            }
          });
    }
  }

  private boolean agreesWithSource(
      LatestSnapshot latest,
      VerifyOptions options,
      List<SourceServer> servers,
      TableReport report,
      RunContext context)
      throws IOException {
    Partition snapshot = latest.published();
    Instant startedAt = Instant.now();
    SourceTable table =
        SourceTable.behind(servers.stream().map(SourceServer::database).toList(), snapshot);
    VerificationSummary summary =
        VerificationSummary.of(
            snapshot,
            new Verifier(table, request.reading(), context).verify(latest, options),
            startedAt);
    report.verified(summary, summary.lines(), summary.differs());
    return !summary.differs();
  }
}

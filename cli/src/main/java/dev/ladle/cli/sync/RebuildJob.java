package dev.ladle.cli.sync;

import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.feed.AskedPeriod;
import dev.ladle.pipeline.run.Rebuild;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's rebuild from its increments, and what came of it. */
final class RebuildJob implements TableTask {
  /** Its entry in the JSON output. {@code status} is rebuilt, planned or failed. */
  record Summary(
      String table,
      String status,
      @Nullable String error,
      List<String> paths,
      List<PartitionSummary> snapshots) {}

  private final TablePlace place;
  private final SyncMode mode;
  private final AskedPeriod from;
  private final @Nullable AskedPeriod to;
  private final boolean mayDiscard;
  private final boolean dryRun;
  private final Supplier<@Nullable MaskKey> maskKey;
  private final List<Partition> made = new ArrayList<>();

  RebuildJob(
      TablePlace place,
      SyncMode mode,
      AskedPeriod from,
      @Nullable AskedPeriod to,
      boolean mayDiscard,
      boolean dryRun,
      Supplier<@Nullable MaskKey> maskKey) {
    this.place = place;
    this.mode = mode;
    this.from = from;
    this.to = to;
    this.mayDiscard = mayDiscard;
    this.dryRun = dryRun;
    this.maskKey = maskKey;
  }

  @Override
  public String name() {
    return place.name();
  }

  @Override
  public List<Login> logins() {
    return List.of();
  }

  @Override
  public int connections() {
    return 1;
  }

  @Override
  public Set<Warning> silenced() {
    return place.silenced();
  }

  @Override
  public void run(Supplier<List<SourceServer>> servers, RunContext context) throws IOException {
    if (mode == SyncMode.REPLACE) {
      throw new LadleException(
          "The replace mode stores no increments, so no past day can be made again. Read today's"
              + " with ladle sync --force.");
    }
    place.open(
        context.reporter(),
        catalog ->
            made.addAll(
                new Rebuild(catalog, maskKey, context)
                    .run(
                        from,
                        to,
                        mayDiscard,
                        dryRun,
                        LocalDateTime.now(context.clock().withZone(ZoneId.systemDefault())))));
  }

  @Override
  public TableOutcome end(@Nullable TableFailure failure, Reporter reporter) {
    List<PartitionSummary> all = made.stream().map(PartitionSummary::of).toList();
    return new TableOutcome(
        name(),
        failure,
        false,
        all.stream()
            .map(
                snapshot ->
                    name()
                        + (dryRun
                            ? ": would rebuild " + snapshot.path()
                            : ": rebuilt " + snapshot.contents()))
            .toList(),
        new Summary(
            name(),
            failure != null ? "failed" : dryRun ? "planned" : "rebuilt",
            failure == null ? null : failure.message(),
            all.stream().map(PartitionSummary::path).toList(),
            dryRun ? List.of() : all));
  }
}

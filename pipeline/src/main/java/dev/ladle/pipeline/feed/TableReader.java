package dev.ladle.pipeline.feed;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import dev.ladle.common.model.Consistency;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.read.Checkpoints;
import dev.ladle.extractor.read.Extractor;
import dev.ladle.extractor.read.ReadOutput;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.extractor.read.SavedLoad;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads every shard of a table into one directory. */
public record TableReader(ChangeFeed.Request request, FileLayout fileLayout) {
  private static final Gson JSON = new Gson();

  /** Returns the statements of a read, shard by shard. */
  public List<ReadPlan> plan(Function<Shard, Selection> rows) throws IOException {
    List<ReadPlan> plans = new ArrayList<>();
    for (Shard shard : table().shards()) {
      plans.add(
          extractor(shard)
              .plan(
                  rows.apply(shard),
                  shard.mapping(),
                  shard.splitBy(request.reading()),
                  ReadPlan.FileCount.BY_BYTES));
    }
    return plans;
  }

  public ChangeSet read(PeriodPlan period, Function<Shard, Selection> rows, Location directory)
      throws IOException {
    return pack(
        extract(plan(rows), directory, prefix -> Checkpoints.NONE),
        directory,
        period.completeUntil());
  }

  /** Reads rows that stand for no period. */
  public Dataset readNow(Function<Shard, Selection> rows, Location directory) throws IOException {
    return pack(
            extract(plan(rows), directory, prefix -> Checkpoints.NONE), directory, Instant.EPOCH)
        .data();
  }

  /** Reads the whole table, and where that is safe keeps what an interrupted run had finished. */
  public ChangeSet readAll(PeriodPlan period, Location directory) throws IOException {
    String identity = loadIdentity().orElse(null);
    if (identity == null) {
      return read(period, Shard::selection, directory);
    }
    SavedLoad saved = SavedLoad.in(request.snapshots().table().location());
    // The run's later windows are fixed already, and would not reach back to an older read.
    SavedLoad.Plan load =
        saved
            .find(identity)
            .filter(found -> period.last() && found.day().equals(period.when().toString()))
            .orElse(null);
    if (load != null) {
      request.context().reporter().notice("Resuming the load that an earlier run began.");
    } else {
      List<ReadPlan> reads = plan(Shard::selection);
      if (reads.size() == 1 && reads.get(0).tasks().size() == 1) {
        return pack(
            extract(reads, directory, prefix -> Checkpoints.NONE),
            directory,
            period.completeUntil());
      }
      load =
          new SavedLoad.Plan(
              identity, period.when().toString(), period.completeUntil().toString(), reads);
      saved.begin(load);
    }
    Schema key = new Key(table().schema(), table().key()).schema();
    List<ReadResult> shards;
    try {
      shards = extract(load.reads(), saved.directory(), prefix -> saved.checkpoints(prefix, key));
    } catch (LadleException e) {
      // After a lost server the next run can go on. After a bad value it must start again.
      if (!e.isTransient()) {
        saved.discard();
      }
      throw e;
    }
    saved.finish(shards, directory);
    return pack(
        shards,
        directory,
        Watermark.earlier(period.completeUntil(), Instant.parse(load.completeUntil())));
  }

  public Optional<SyncPeriod> unfinishedLoad() throws IOException {
    SavedLoad saved = SavedLoad.in(request.snapshots().table().location());
    String identity = saved.exists() ? loadIdentity().orElse(null) : null;
    return identity == null
        ? Optional.empty()
        : saved.find(identity).map(load -> SyncPeriod.parse(load.day()));
  }

  /**
   * Returns what must be unchanged for a later run to resume a load, spelled as manifests spell it.
   * It is empty where nothing could prove that the table is the same one.
   */
  private Optional<String> loadIdentity() throws IOException {
    SourceTable table = request.table();
    // The saved plan would hold the clear values at which a masked column is split.

    if (table.first().splitBy(request.reading()).stream().anyMatch(SourceColumn::isMasked)) {
      return Optional.empty();
    } // A resumed load keeps stale splits. That is safe only with a check column, which lets the
    // next run read the changed rows again, and never with --consistent.
    if (request.reading().consistent()
        || table.first().checks().isEmpty()
        || !requireNonNull(table.source().versions()).values().stream()
            .allMatch(TableVersion::isProof)) {
      return Optional.empty();
    }
    FileFormat format = fileLayout.format();
    List<@Nullable Object> identity =
        new ArrayList<>(
            Arrays.asList(
                format.name(),
                format.compression(),
                format.textLayout(),
                format.int96Zone(),
                fileLayout.schema().toString(),
                table.source()));
    LatestSnapshot previous = LatestSnapshot.of(request.snapshots().table().state());
    if (previous != null) {
      identity.add(
          previous.manifest() == null
              ? previous.period().toString()
              : previous.manifest().identity());
    }
    // --full is for changes that no window finds, so the table must have had no write at all.
    for (Shard shard : request.timing().full() ? table.shards() : List.<Shard>of()) {
      Long lastWrite = shard.database().metadata().lastWrite(shard.relation());
      if (lastWrite == null) {
        return Optional.empty();
      }
      identity.add(lastWrite);
    }
    return Optional.of(JSON.toJson(identity));
  }

  /** Returns the statements for a dry run, without the values at which a masked column is split. */
  public List<ReadPlan> explain(Function<Shard, Selection> rows) throws IOException {
    boolean masked =
        table().first().splitBy(request.reading()).stream().anyMatch(SourceColumn::isMasked);
    return plan(rows).stream().map(plan -> masked ? plan.withoutValues() : plan).toList();
  }

  private List<ReadResult> extract(
      List<ReadPlan> plans, Location directory, Function<String, Checkpoints> checkpoints)
      throws IOException {
    List<ReadResult> shards = new ArrayList<>();
    PartSpec spec = spec(directory);
    for (Shard shard : table().shards()) {
      String prefix = ".read-" + shards.size() + "-";
      try {
        shards.add(
            extractor(shard)
                .read(
                    shard.relation(),
                    plans.get(shards.size()),
                    new ReadOutput(shard.mapping(), table().source().lengthCheck(), spec, prefix),
                    checkpoints.apply(prefix)));
        shard
            .database()
            .checkKeyCollisions(
                shard.selection(), shard.key(), shards.get(shards.size() - 1).losses());
      } catch (LadleException e) {
        if (shard.name() != null) {
          request.context().reporter().notice("The shard " + shard.name() + " failed.");
        }
        throw e;
      }
    }
    return shards;
  }

  private ChangeSet pack(List<ReadResult> shards, Location directory, Instant completeUntil)
      throws IOException {
    ReadResult all =
        new ReadResult(
            shards.stream().flatMap(shard -> shard.parts().stream()).toList(),
            shards.stream().map(ReadResult::losses).reduce(ValueLosses.NONE, ValueLosses::plus),
            shards.size() == 1 ? shards.get(0).consistency() : Consistency.PER_SPLIT);
    all.warn(request.context().reporter());
    Dataset data =
        PartAssembler.pack(
            spec(directory), all.parts(), PartNames.unique(), request.context().threads());
    return ChangeSet.of(data, all, completeUntil);
  }

  private SourceTable table() {
    return request.table().inLayout(fileLayout);
  }

  private PartSpec spec(Location directory) {
    return new PartSpec(directory, fileLayout.format(), table().schema(), table().key());
  }

  private Extractor extractor(Shard shard) {
    return new Extractor(shard.database(), request.reading(), request.context());
  }
}

package dev.ladle.sync;

import dev.ladle.extract.Checkpoints;
import dev.ladle.extract.Extracted;
import dev.ladle.extract.Extractor;
import dev.ladle.extract.KeyCollisions;
import dev.ladle.extract.Planner;
import dev.ladle.extract.ReadPlan;
import dev.ladle.extract.Selection;
import dev.ladle.mapping.Losses;
import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.MySqlException;
import dev.ladle.partition.Assembler;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Key;
import dev.ladle.rows.Schema;
import dev.ladle.run.Engine;
import dev.ladle.run.LadleException;
import dev.ladle.run.PassingException;
import dev.ladle.run.Reporter;
import dev.ladle.storage.Location;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Reads every shard of a table into one directory. */
record TableReader(SyncPlan plan, Form form, Engine engine, Reporter reporter) {
  /** The statements of a read, shard by shard. */
  List<ReadPlan> plan(Function<Shard, Selection> rows) throws IOException {
    List<ReadPlan> plans = new ArrayList<>();
    for (Shard shard : table().shards()) {
      plans.add(
          extractor(shard)
              .plan(
                  rows.apply(shard),
                  shard.mapping(),
                  plan.splitBy(shard),
                  Planner.FileCount.BY_BYTES));
    }
    return plans;
  }

  Fresh read(Night night, Function<Shard, Selection> rows, Location directory) throws IOException {
    return pack(
        extract(plan(rows), directory, prefix -> Checkpoints.NONE),
        directory,
        night.completeUntil());
  }

  /** Reads the whole table, and where that is safe keeps what an interrupted run had finished. */
  Fresh readAll(Night night, Location directory) throws IOException {
    String identity = SavedLoad.identity(plan).orElse(null);
    if (identity == null) {
      return read(night, Shard::selection, directory);
    }
    SavedLoad saved = new SavedLoad(plan.request().target().snapshots());
    // The run's later windows are fixed already, and would not reach back to an older read.
    SavedLoad.Plan load =
        saved
            .find(identity)
            .filter(found -> plan.isLast(night) && found.day().equals(night.day().toString()))
            .orElse(null);
    if (load != null) {
      reporter.notice("Resuming the load that an earlier run began.");
    } else {
      List<ReadPlan> reads = plan(Shard::selection);
      if (reads.size() == 1 && reads.get(0).tasks().size() == 1) {
        return pack(
            extract(reads, directory, prefix -> Checkpoints.NONE),
            directory,
            night.completeUntil());
      }
      load = saved.begin(identity, night, reads);
    }
    Schema key = new Key(table().schema(), table().key()).schema();
    List<Extracted> shards;
    try {
      shards =
          extract(
              load.reads(),
              saved.directory(),
              prefix -> new SavedLoad.Marks(saved.directory(), prefix, key));
    } catch (LadleException e) {
      // After a lost server the next run can go on. After a bad value it must start again.
      if (!(e instanceof PassingException)
          && !(e instanceof MySqlException mysql && mysql.isPassing())) {
        saved.discard();
      }
      throw e;
    }
    saved.finish(shards, directory);
    return pack(
        shards,
        directory,
        Horizon.earlier(night.completeUntil(), Instant.parse(load.completeUntil())));
  }

  private List<Extracted> extract(
      List<ReadPlan> plans, Location directory, Function<String, Checkpoints> checkpoints)
      throws IOException {
    List<Extracted> shards = new ArrayList<>();
    PartSpec spec = spec(directory);
    for (Shard shard : table().shards()) {
      String prefix = ".read-" + shards.size() + "-";
      try {
        shards.add(
            extractor(shard)
                .read(
                    shard.relation(),
                    plans.get(shards.size()),
                    shard.mapping(),
                    spec,
                    prefix,
                    checkpoints.apply(prefix)));
        KeyCollisions.check(
            shard.database(),
            shard.selection(),
            shard.key(),
            shards.get(shards.size() - 1).losses());
      } catch (LadleException e) {
        if (shard.name() != null) {
          reporter.notice("The shard " + shard.name() + " failed.");
        }
        throw e;
      }
    }
    return shards;
  }

  private Fresh pack(List<Extracted> shards, Location directory, Instant completeUntil)
      throws IOException {
    Extracted all =
        new Extracted(
            shards.stream().flatMap(shard -> shard.parts().stream()).toList(),
            shards.stream().map(Extracted::losses).reduce(Losses.NONE, Losses::plus),
            shards.size() == 1 ? shards.get(0).consistency() : Provenance.Consistency.PER_SPLIT);
    all.warn(reporter);
    Dataset data =
        Assembler.pack(
            spec(directory),
            all.parts(),
            PartNames.unique(),
            Engine.Threads.ofThisMachine().slots());
    return new Fresh(data, all.invalidDates(), all.consistency(), completeUntil);
  }

  private SourceTable table() {
    return form.reading(plan.table());
  }

  private PartSpec spec(Location directory) {
    return new PartSpec(directory, form.format(), table().schema(), table().key());
  }

  private Extractor extractor(Shard shard) {
    return new Extractor(shard.database(), plan.request().reading(), engine, reporter);
  }
}

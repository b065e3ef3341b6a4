package dev.ladle.sync;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.ladle.extract.Checkpoints;
import dev.ladle.extract.Extracted;
import dev.ladle.extract.ReadPlan;
import dev.ladle.extract.TaskResult;
import dev.ladle.mapping.Losses;
import dev.ladle.mysql.TableVersions;
import dev.ladle.partition.DataFile;
import dev.ladle.partition.Part;
import dev.ladle.partition.Staging;
import dev.ladle.partition.TableVersion;
import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchCodec;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.storage.Location;
import dev.ladle.table.DayTable;
import dev.ladle.table.Shard;
import dev.ladle.table.SourceTable;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The plan and the finished splits of a full load, in a hidden directory that outlives the run. */
record SavedLoad(DayTable snapshots) {
  private static final Gson JSON = new Gson();

  /** {@code identity} holds all that must be the same for a later run to go on, but for the day. */
  record Plan(String identity, String day, String completeUntil, List<ReadPlan> reads) {}

  private record Mark(
      DataFile file, @Nullable String keyBounds, Map<String, Long> valuesLikeNull, Losses losses) {}

  /** A small file for each finished task. */
  record Marks(Location directory, String prefix, Schema key) implements Checkpoints {
    @Override
    public Optional<TaskResult> finished(ReadPlan.Task task) throws IOException {
      Mark mark = read(fileOf(task), Mark.class).orElse(null);
      if (mark == null
          || directory
              .child(mark.file.name())
              .status()
              .filter(entry -> entry.bytes() == mark.file.bytes())
              .isEmpty()) {
        return Optional.empty();
      }
      Batch bounds = null;
      if (mark.keyBounds != null) {
        bounds = new Batch(key);
        BatchCodec.decode(Base64.getDecoder().decode(mark.keyBounds), bounds);
      }
      return Optional.of(
          new TaskResult(new Part(mark.file, bounds, mark.valuesLikeNull), mark.losses));
    }

    @Override
    public void record(ReadPlan.Task task, TaskResult result) throws IOException {
      Part part = result.part();
      Batch bounds = part.keyBounds();
      String encoded =
          bounds == null
              ? null
              : Base64.getEncoder().encodeToString(BatchCodec.encode(bounds, 0, bounds.size()));
      fileOf(task)
          .writeText(
              JSON.toJson(new Mark(part.file(), encoded, part.valuesLikeNull(), result.losses())));
    }

    private Location fileOf(ReadPlan.Task task) {
      return directory.child(prefix + task.number() + ".json");
    }
  }

  Location directory() {
    return snapshots.directory().child(Staging.UNFINISHED_LOAD);
  }

  private Location planFile() {
    return directory().child("plan.json");
  }

  /** What makes a load the same attempt at the same table. Empty where nothing could prove that. */
  static Optional<String> identity(SyncPlan plan) throws IOException {
    SourceTable table = plan.table();
    // Only a later window can make up for what has changed in the splits that were read earlier.
    if (plan.request().reading().consistent()
        || table.first().checks().isEmpty()
        || !requireNonNull(table.source().versions()).values().stream()
            .allMatch(TableVersion::isProof)) {
      return Optional.empty();
    }
    List<Object> identity = new ArrayList<>(List.of(plan.snapshot(), table.source()));
    Prior prior = Prior.find(plan.request().target().snapshots());
    if (prior != null) {
      identity.add(prior.manifest() == null ? prior.day() : prior.manifest().identity());
    }
    // --full is for changes that no window finds, so the table must have had no write at all.
    for (Shard shard : plan.request().timing().full() ? table.shards() : List.<Shard>of()) {
      Long lastWrite = new TableVersions(shard.database()).lastWrite(shard.relation());
      if (lastWrite == null) {
        return Optional.empty();
      }
      identity.add(lastWrite);
    }
    return Optional.of(identity.toString());
  }

  /** The day of a load that this plan could go on with. */
  Optional<LocalDate> dayBegun(SyncPlan plan) throws IOException {
    String identity = planFile().exists() ? identity(plan).orElse(null) : null;
    return identity == null
        ? Optional.empty()
        : find(identity).map(load -> LocalDate.parse(load.day));
  }

  Optional<Plan> find(String identity) throws IOException {
    return read(planFile(), Plan.class).filter(plan -> identity.equals(plan.identity));
  }

  Plan begin(String identity, Night night, List<ReadPlan> reads) throws IOException {
    discard();
    directory().makeDirectories();
    Plan plan = new Plan(identity, night.day().toString(), night.completeUntil().toString(), reads);
    planFile().writeText(JSON.toJson(plan));
    return plan;
  }

  /** Moves the files that were read to {@code target}. */
  void finish(List<Extracted> shards, Location target) throws IOException {
    for (Part part : shards.stream().flatMap(shard -> shard.parts().stream()).toList()) {
      directory().child(part.file().name()).renameTo(target.child(part.file().name()));
    }
    discard();
  }

  void discard() throws IOException {
    directory().delete();
  }

  private static <T> Optional<T> read(Location file, Class<T> type) throws IOException {
    try {
      return file.exists()
          ? Optional.ofNullable(JSON.fromJson(file.readText(), type))
          : Optional.empty();
    } catch (JsonParseException | LadleException cutShortOrTooLarge) {
      return Optional.empty();
    }
  }
}

package dev.ladle.extractor.read;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchCodec;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Part;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The plan and the finished splits of a full load, in a hidden directory that outlives the run. */
public record SavedLoad(Location directory) {
  private static final Gson JSON = new Gson();

  /** {@code identity} holds all that must be the same for a later run to go on, but for the day. */
  public record Plan(String identity, String day, String completeUntil, List<ReadPlan> reads) {}

  private record Mark(
      DataFile file,
      @Nullable String keyBounds,
      Map<String, Long> valuesLikeNull,
      ValueLosses losses) {}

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

  /** Returns that of the table in this directory. */
  public static SavedLoad in(Location table) {
    return new SavedLoad(table.child(".ladle-load"));
  }

  private Location planFile() {
    return directory.child("plan.json");
  }

  /** Returns the checkpoints of the files whose names start with {@code prefix}. */
  public Checkpoints checkpoints(String prefix, Schema key) {
    return new Marks(directory, prefix, key);
  }

  public boolean exists() throws IOException {
    return planFile().isFile();
  }

  public Optional<Plan> find(String identity) throws IOException {
    return read(planFile(), Plan.class).filter(plan -> identity.equals(plan.identity));
  }

  public void begin(Plan plan) throws IOException {
    discard();
    directory.makeDirectories();
    planFile().writeText(JSON.toJson(plan));
  }

  /** Moves the files that were read to {@code target}. */
  public void finish(List<ReadResult> shards, Location target) throws IOException {
    for (Part part : shards.stream().flatMap(shard -> shard.parts().stream()).toList()) {
      directory
          .child(part.file().name())
          .sized(part.file().bytes())
          .renameTo(target.child(part.file().name()));
    }
    discard();
  }

  public void discard() throws IOException {
    directory.delete();
  }

  private static <T> Optional<T> read(Location file, Class<T> type) throws IOException {
    try {
      return file.readTextIfPresent().map(text -> JSON.fromJson(text, type));
    } catch (JsonParseException | LadleException cutShortOrTooLarge) {
      return Optional.empty();
    }
  }
}

package dev.ladle.pipeline.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Lock;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table remembers of an erasure, so that no read of the source's log undoes it. It holds no
 * key, value or digest of one: only places in that log, which mean nothing once it is purged. The
 * components are the fields of its JSON.
 *
 * @param at in ISO 8601. The erased rows were committed before this
 * @param logs by shard. All of another shard's log up to {@code at} may hold erased rows
 * @param lacking the {@code startedAt} of a snapshot that has lost rows which the source still has
 *     in another state
 */
public record Erasure(String at, Map<String, Searched> logs, @Nullable String lacking) {
  private static final String DIRECTORY = ".ladle-erased";
  private static final Gson JSON = new Gson();

  /**
   * The part of one server's log that was searched.
   *
   * @param since in ISO 8601
   * @param images the erased row images of each transaction, by their numbers
   */
  public record Searched(String server, String since, Map<String, Set<Integer>> images) {
    public Searched {
      requireNonNull(server);
      since = Instant.parse(since).toString();
      images = Map.copyOf(images);
    }
  }

  public Erasure {
    at = Instant.parse(at).toString();
    logs = Map.copyOf(logs);
  }

  /** Returns the moment before which a server's log may hold erased rows that it does not name. */
  public Instant unsearchedUntil(String shard, String server) {
    Searched log = logs.get(shard);
    return Instant.parse(log != null && log.server.equals(server) ? log.since : at);
  }

  public static List<Erasure> readAll(Table table) throws IOException {
    return List.copyOf(files(table).values());
  }

  private static Map<Location, Erasure> files(Table table) throws IOException {
    Location directory = table.location().child(DIRECTORY);
    Map<Location, Erasure> files = new LinkedHashMap<>();
    for (Location.Entry entry :
        directory.exists() ? directory.visibleEntries() : List.<Location.Entry>of()) {
      Location file = directory.child(entry.name());
      String text = file.readText();
      try {
        files.put(file, requireNonNull(JSON.fromJson(text, Erasure.class)));
      } catch (RuntimeException e) {
        throw new LadleException(
            e,
            "%s is damaged, and keeps erased rows from coming back. Restore it, or remove it and"
                + " erase those rows again.",
            file);
      }
    }
    return files;
  }

  /** Stores it, and removes the earlier ones that speak only of a log which it rules out anyway. */
  public void write(Table table, Lock lock) throws IOException {
    Map<Location, Erasure> earlier = files(table);
    Location directory = table.location().child(DIRECTORY);
    directory.makeDirectories();
    lock.checkHeld();
    if (!directory
        .child(UUID.randomUUID() + ".json")
        .createIfAbsent(JSON.toJson(this).getBytes(UTF_8))) {
      throw new IOException("could not write to " + directory);
    }
    Instant ruledOut =
        Stream.concat(Stream.of(at), logs.values().stream().map(Searched::since))
            .map(Instant::parse)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    for (Map.Entry<Location, Erasure> old : earlier.entrySet()) {
      if (!Instant.parse(old.getValue().at).isAfter(ruledOut)
          && (old.getValue().lacking == null || lacking != null)) {
        old.getKey().delete();
      }
    }
  }
}

package dev.ladle.pipeline.source;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the source tables that a request names. */
final class ShardFinder {
  /** {@code name} is null for a table that is not sharded. */
  record Found(@Nullable String name, SourceDatabase database, Relation relation) {}

  private ShardFinder() {}

  static List<Found> find(List<SourceDatabase> servers, SourceRequest request) {
    if (request.shardColumn() == null) {
      if (servers.size() > 1) {
        throw new UsageException("Several sources need a column that tells their rows apart.")
            .as(Problem.NO_SHARD_COLUMN);
      }
      SourceMetadata catalog = servers.get(0).metadata();
      return List.of(
          new Found(
              null,
              servers.get(0),
              request.databases() == null
                  ? catalog.table(request.table())
                  : catalog.table(request.databases(), request.table())));
    }
    List<Found> found = new ArrayList<>();
    for (SourceDatabase server : servers) {
      found.addAll(onServer(server, request));
    }
    // A host is part of a name only where it must be, so that a shard can move to another.
    boolean namesClash = found.stream().map(Found::name).distinct().count() < found.size();
    Map<String, Found> byName = new TreeMap<>();
    for (Found shard : found) {
      String name = (namesClash ? shard.database.address() + "/" : "") + shard.name;
      if (byName.put(name, new Found(name, shard.database, shard.relation)) != null) {
        throw new UsageException(
            "The shard " + name + " is named twice. Give each --connect once.");
      }
    }
    List<Found> shards = List.copyOf(byName.values());

    return shards;
  }

  private static List<Found> onServer(SourceDatabase server, SourceRequest request) {
    SourceMetadata catalog = server.metadata();
    List<String> databases =
        request.databases() == null
            ? List.of(catalog.currentDatabase())
            : catalog.databasesMatching(Pattern.compile(request.databases()).asMatchPredicate());
    List<Found> found = new ArrayList<>();
    for (String database : databases) {
      catalog.tables(database).stream()
          .filter(Pattern.compile(request.table()).asMatchPredicate())
          .forEach(
              table ->
                  found.add(
                      new Found(database + "." + table, server, catalog.table(database, table))));
    }
    if (found.isEmpty()) {
      throw new LadleException(
          "No table at %s matches %s%s. Check the patterns, which are regular expressions, and the"
              + " account's rights.",
          server.login(),
          Words.quoted(request.table()),
          request.databases() == null
              ? ""
              : " in databases that match " + Words.quoted(request.databases()));
    }
    return found;
  }
}

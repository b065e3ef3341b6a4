package dev.ladle.table;

import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the MySQL tables that a request names. */
final class Shards {
  /** {@code name} is null for a table that is not sharded. */
  record Found(@Nullable String name, Database database, Relation relation) {}

  private Shards() {}

  static List<Found> find(List<Database> servers, SourceRequest request) {
    if (request.shardColumn() == null) {
      if (servers.size() > 1) {
        throw new UsageException(
            "Several sources need a column that tells their rows apart. "
                + Remedy.firstOffered(
                    "Name one, as in --shard-column shard.",
                    "Give the one --connect that sync has."));
      }
      Catalog catalog = new Catalog(servers.get(0));
      return List.of(
          new Found(
              null,
              servers.get(0),
              request.databases() == null
                  ? catalog.table(request.table())
                  : catalog.table(request.databases(), request.table())));
    }
    List<Found> found = new ArrayList<>();
    for (Database server : servers) {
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
    shards.forEach(shard -> checkAlike(shards.get(0), shard));
    return shards;
  }

  private static List<Found> onServer(Database server, SourceRequest request) {
    Catalog catalog = new Catalog(server);
    List<String> databases =
        request.databases() == null
            ? List.of(catalog.currentDatabase())
            : catalog.databases().stream()
                .filter(Pattern.compile(request.databases()).asMatchPredicate())
                .toList();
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
          "No table at "
              + server.login()
              + " matches "
              + Words.quoted(request.table())
              + (request.databases() == null
                  ? ""
                  : " in databases that match " + Words.quoted(request.databases()))
              + ". Check the patterns, which are regular expressions, and the account's rights.");
    }
    return found;
  }

  private static void checkAlike(Found first, Found other) {
    Set<String> expected = traits(first.relation);
    Set<String> actual = traits(other.relation);
    if (!expected.equals(actual)) {
      Set<String> onlyHere = new TreeSet<>(actual);
      onlyHere.removeAll(expected);
      expected.removeAll(actual);
      throw new LadleException(
          "The shard "
              + other.name
              + " differs from "
              + first.name
              + ": it has "
              + onlyHere
              + " where that has "
              + expected
              + ". Alter them to agree, or narrow the pattern.");
    }
  }

  private static Set<String> traits(Relation relation) {
    Set<String> traits = new TreeSet<>(List.of("key " + relation.naturalKey()));
    relation
        .columns()
        .forEach(column -> traits.add(column.name() + " " + column.type().withoutDisplayWidth()));
    return traits;
  }
}

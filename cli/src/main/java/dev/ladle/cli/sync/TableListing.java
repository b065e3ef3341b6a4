package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.pipeline.advice.WorkingCopies;
import dev.ladle.pipeline.status.FailureRecord;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Lists the source's tables for a pattern, and notices the copies whose table it no longer has. */
record TableListing(CommandContext context, Storage storage, SourceServers servers) {
  /** One pattern's source and warehouse. */
  record Place(
      ConnectionOptions connection,
      WarehouseOptions warehouse,
      int connections,
      Set<Warning> silenced) {}

  /**
   * While the source is down, the tables that are stored stand in, so that each of them records its
   * failure. With {@code records}, a copy whose table is gone gets a note for {@code status}.
   */
  List<String> tables(Place place, Predicate<String> taken, boolean everything, boolean records)
      throws IOException {
    Reporter reporter = servers.warnings().reporter("", place.silenced);
    Map<String, Table> stored = place.warehouse.stored(storage);
    SourceMetadata catalog;
    List<String> names;
    try {
      catalog =
          servers
              .databases(
                  place.connection.logins(context, storage).subList(0, 1),
                  place.connections,
                  place.silenced)
              .get(0)
              .metadata();
      names = everything ? catalog.allTables() : catalog.tables(catalog.currentDatabase());
    } catch (SourceException e) {
      if (stored.isEmpty()) {
        throw e;
      }
      reporter.warning(
          Warning.TABLE_LEFT_OUT,
          "Taking the tables that the warehouse has, since the source could not list its own. "
              + e.getMessage());
      return List.copyOf(stored.keySet());
    }

    Set<String> present = Set.copyOf(names);
    for (Map.Entry<String, Table> copy : stored.entrySet()) {
      String name = copy.getKey();
      if (!present.contains(name) && taken.test(name) && isGone(name, copy.getValue(), catalog)) {
        String words =
            "The table has left the source, or this account can no longer see it. Its copy stays as"
                + " it is. If that is meant, add it to --exclude-tables.";
        reporter.warning(Warning.TABLE_LEFT_OUT, name + ": " + words);
        if (records) {
          FailureRecord.noteGone(copy.getValue(), context.clock().instant(), words, reporter);
        }
      }
    }
    List<String> working = names.stream().filter(taken).filter(WorkingCopies::include).toList();
    if (!working.isEmpty()) {
      reporter.notice(
          "Leaving out what is named like the working copy of a tool that alters tables: %s.",
          String.join(", ", working));
    }
    return names.stream().filter(name -> !WorkingCopies.include(name)).toList();
  }

  /**
   * The warehouse may hold other databases' tables too, and those of shards or under other names.
   */
  private static boolean isGone(String name, Table copy, SourceMetadata catalog)
      throws IOException {
    Manifest manifest;
    try {
      manifest = copy.state().manifest();
    } catch (LadleException shownByStatus) {
      return false;
    }
    Provenance.Source source = manifest == null ? null : manifest.provenance().source();
    if (source == null
        || source.shardColumn() != null
        || !catalog
            .resolve(name)
            .equals(new SourceMetadata.Name(source.database(), source.table()))) {
      return false;
    }
    try {
      catalog.table(name);
      return false;
    } catch (LadleException e) {
      if (e.isTransient()) {
        throw e;
      }
      return true;
    }
  }
}

package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.metastore.MetastoreSite;
import dev.ladle.cli.options.MetastoreOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.common.table.directory.DirectoryTable;
import dev.ladle.pipeline.hive.HiveLocator;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.sync.SyncCatalog;
import dev.ladle.pipeline.sync.SyncTarget;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one table's copy is kept.
 *
 * @param hive null if it is not registered
 */
record TablePlace(
    String name, SyncTarget.Asked target, @Nullable Hive hive, Set<Warning> silenced) {
  record Hive(MetastoreSite site, HiveNames names, Storage storage) {}

  interface Work {
    void run(SyncCatalog catalog) throws IOException;
  }

  /** Returns the directories and the Hive tables that it writes. */
  List<String> written() {
    Stream<@Nullable Object> tables =
        hive == null
            ? Stream.empty()
            : Stream.of(hive.names.snapshots(), hive.names.increments(), hive.names.latest());
    return Stream.concat(Stream.of(target.snapshots(), target.increments()), tables)
        .filter(Objects::nonNull)
        .map(String::valueOf)
        .toList();
  }

  void open(Reporter reporter, Work work) throws IOException {
    try (Catalog catalog =
        hive == null ? null : MetastoreOptions.connect(hive.site, hive.storage)) {
      work.run(
          hive == null
              ? SyncCatalog.none(target, DirectoryTable::new)
              : SyncCatalog.of(
                  new HiveLocator(
                      requireNonNull(catalog), hive.storage, DirectoryTable::new, reporter),
                  hive.names,
                  target));
    }
  }
}

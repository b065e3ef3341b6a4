package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.options.MetastoreOptions;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.hive.HiveLocator;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.plan.SyncTarget;
import dev.ladle.pipeline.run.SyncCatalog;
import dev.ladle.tables.Table;
import dev.ladle.tables.TableFormat;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.directory.IcebergDirectory;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.metastore.MetastoreSite;
import dev.ladle.tables.iceberg.IcebergCatalog;
import dev.ladle.tables.iceberg.IcebergTable;
import dev.ladle.tables.registry.Tables;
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
 * @param format null to keep the one that it has
 * @param iceberg null unless it is in a REST catalog or in Glue
 * @param ofDirectories the options given that mean something only for plain directories
 */
record TablePlace(
    String name,
    SyncTarget.Asked target,
    @Nullable Hive hive,
    @Nullable TableFormat format,
    @Nullable IcebergCatalog iceberg,
    List<String> ofDirectories,
    Set<Warning> silenced) {
  record Hive(MetastoreSite site, HiveNames names, Storage storage) {}

  interface Work {
    void run(SyncCatalog catalog) throws IOException;
  }

  /** Returns the directories and the catalogs' tables that it writes. */
  List<String> written() {
    Stream<@Nullable Object> tables =
        hive == null
            ? Stream.empty()
            : Stream.of(hive.names.snapshots(), hive.names.increments(), hive.names.latest());
    return Stream.concat(Stream.of(target.snapshots(), target.increments(), iceberg), tables)
        .filter(Objects::nonNull)
        .map(String::valueOf)
        .toList();
  }

  void open(Reporter reporter, Work work) throws IOException {
    if (hive == null) {
      work.run(SyncCatalog.none(target, withoutHive(), Tables::open));
      return;
    }
    try (Catalog catalog = MetastoreOptions.connect(hive.site, hive.storage)) {
      HiveLocator locator = new HiveLocator(catalog, hive.storage, Tables::open, reporter);
      TableName registered = iceberg == null ? hive.names.snapshots() : null;
      Table own =
          registered == null
              ? withoutHive()
              : isIceberg(catalog.icebergLocation(registered).isPresent())
                  ? locator.iceberg(registered, target.snapshots())
                  : null;
      work.run(
          SyncCatalog.of(
              locator,
              own == null ? hive.names : new HiveNames(null, hive.names.increments(), null),
              target,
              own));
    }
  }

  private Table withoutHive() throws IOException {
    Location directory = requireNonNull(target.snapshots());
    return !isIceberg(false)
        ? new DirectoryTable(directory)
        : iceberg == null ? IcebergTable.at(directory) : new IcebergTable(directory, iceberg);
  }

  private boolean isIceberg(boolean inHive) throws IOException {
    boolean exists =
        inHive || (target.snapshots() != null && IcebergDirectory.isTable(target.snapshots()));
    if (exists && format == TableFormat.HIVE) {
      throw new LadleException(
          "The copy of %s is an Iceberg table, and --table-format says hive. Leave that out, or"
              + " start new directories.",
          name);
    }
    boolean wanted = exists || format == TableFormat.ICEBERG;
    if (wanted && !ofDirectories.isEmpty()) {
      throw new UsageException(
          "%s has no meaning for this Iceberg table. Leave it out.", ofDirectories.get(0));
    }
    return wanted;
  }
}

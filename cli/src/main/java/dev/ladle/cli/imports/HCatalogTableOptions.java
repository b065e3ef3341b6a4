package dev.ladle.cli.imports;

import dev.ladle.cli.options.HCatalogOptions;
import dev.ladle.cli.options.HiveTableOptions;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.imports.HiveRequest;
import dev.ladle.tables.hive.StorageStanza;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The Hive table that an import fills through HCatalog, and how it is created. */
final class HCatalogTableOptions {
  @Mixin private HCatalogOptions table = new HCatalogOptions();

  @Option(
      names = "--create-hcatalog-table",
      description = "Create that table, and fail if it exists.")
  private boolean create;

  @Option(
      names = "--drop-and-create-hcatalog-table",
      description = "Drop that table if it exists, and create it.")
  private boolean recreate;

  @Option(
      names = "--hcatalog-storage-stanza",
      paramLabel = "TEXT",
      description = "How a new table is stored, as in 'stored as parquet' (ORC).")
  private @Nullable String stanza;

  boolean isEnabled() {
    return table.isEnabled(Reporter.NONE);
  }

  /** {@code conflict} is an option that says where rows go, if one is given. */
  void check(@Nullable String conflict, Reporter reporter) {
    if (!table.isEnabled(reporter)) {
      if (create || recreate || stanza != null) {
        reporter.warning(
            Warning.IGNORED_OPTION, "Without --hcatalog-table no table is created, as in Sqoop.");
      }
      return;
    }
    if (conflict != null) {
      throw new UsageException(
          "With --hcatalog-table the table says where and how rows are stored. Leave out %s.",
          conflict);
    }
    if (create && recreate) {
      throw new UsageException(
          "Give only one of --create-hcatalog-table and --drop-and-create-hcatalog-table.");
    }
    if (!create && !recreate && stanza != null) {
      reporter.notice(
          "The table is not created, so --hcatalog-storage-stanza is ignored, as in Sqoop.");
    } else if ((create || recreate) && stanza == null) {
      reporter.notice(
          "The new table is ORC. Sqoop's default is RCFile, which Ladle does not write.");
    }
    storage();
  }

  private StorageStanza storage() {
    return stanza == null || !(create || recreate)
        ? StorageStanza.DEFAULT
        : StorageStanza.parse(stanza, table.name());
  }

  HiveRequest request(HiveTableOptions hive, Storage files) {
    StorageStanza storage = storage();
    return new HiveRequest(
        table.name(),
        new LinkedHashMap<>(table.partition(hive.partitionKey(), hive.partitionValue())),
        hive.types(),
        storage.location() == null ? null : files.resolve(storage.location()),
        null,
        create
            ? HiveRequest.Creation.MUST_BE_NEW
            : recreate ? HiveRequest.Creation.DROP_FIRST : HiveRequest.Creation.NEVER,
        storage,
        null);
  }
}

package dev.ladle.cli.options;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.UsageException;
import dev.ladle.pipeline.hive.HiveNames;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The Hive tables that show a table's copy. */
public final class HiveNameOptions {
  @Option(
      names = "--hive-database",
      paramLabel = "DB",
      description = "The Hive database of the tables ods_TABLE and dwd_TABLE.")
  private @Nullable String database;

  @Option(
      names = "--hive-snapshot-table",
      paramLabel = "NAME",
      description =
          "The Hive table of snapshots, as in 'dwd.{table}_df', or none. {database} is the"
              + " source's.")
  private @Nullable String snapshots;

  @Option(
      names = "--hive-increment-table",
      paramLabel = "NAME",
      description = "The Hive table of increments, as in 'ods.{table}_di', or none.")
  private @Nullable String increments;

  @Option(
      names = "--hive-latest-table",
      paramLabel = "NAME",
      description =
          "The Hive table that shows the latest snapshot (its name with _latest), or none.")
  private @Nullable String latest;

  @Mixin private MetastoreOptions metastore = new MetastoreOptions();

  public boolean isGiven() {
    boolean given = database != null || namesTables();
    if (!given && metastore.isGiven()) {
      throw new UsageException(
          "--hive-metastore is used only with --hive-database or --hive-snapshot-table. Give one of"
              + " those too.");
    }
    return given;
  }

  public boolean namesTables() {
    return snapshots != null || increments != null || latest != null;
  }

  public boolean namesLatest() {
    return latest != null && !latest.strip().equalsIgnoreCase("none");
  }

  public String database() {
    return requireNonNullElse(database, "default");
  }

  /** Returns the snapshots' table, if its name is complete without that of the source. */
  Optional<String> literalName() {
    return Optional.ofNullable(snapshots)
        .filter(name -> !name.contains("{"))
        .map(name -> name.replaceFirst(".*\\.", ""));
  }

  /** {@code source} gives the database that the URL names. */
  public HiveNames names(String table, Supplier<Optional<String>> source) {
    return new HiveNames.Patterns(database, snapshots, increments, latest)
        .fill(
            table,
            () ->
                source
                    .get()
                    .orElseThrow(
                        () ->
                            new UsageException(
                                "{database} stands for the source's database, which no option"
                                    + " names. Give it in --connect, or as in --table"
                                    + " shop.orders.")));
  }

  public MetastoreOptions metastore() {
    return metastore;
  }
}

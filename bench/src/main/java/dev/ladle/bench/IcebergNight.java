package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;

/**
 * One night of recent changes to an Iceberg table: the bytes that it adds at two sizes of table,
 * and its time against Spark's {@code MERGE INTO}.
 */
record IcebergNight(Table small, Table large, Race race, Report report) implements Experiment {
  private static final LocalDate DAY = Night.EVE.plusDays(1);
  private static final String MERGE_ON_READ =
      "ALTER TABLE %s SET TBLPROPERTIES ('write.merge.mode' = 'merge-on-read')";
  private static final String MERGE =
      """
      MERGE INTO %s AS snapshot USING (SELECT * FROM parquet.`%s`) AS changes
      ON snapshot.id = changes.id
      WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
      """;

  @Override
  public List<Table> tables() {
    return List.of(small, large);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse ofSmall = loadAndChange(small);
    long addedToSmall = bytesAdded(small, ofSmall);
    SparkIceberg.verify("ladle sync", small.rows(), ofSmall);
    ofSmall.root().delete();

    Warehouse ofLarge = loadAndChange(large);
    Store eve = copyOf(ofLarge.root());
    long addedToLarge = bytesAdded(large, ofLarge);
    replace(ofLarge.root(), eve);
    eve.delete();
    report.atMost(
        String.format(
            Locale.ROOT,
            "Iceberg, %,d recent changes: bytes added at %,d rows (%,d) / at %,d rows (%,d)",
            large.size() / 100,
            large.size(),
            addedToLarge,
            small.size(),
            addedToSmall),
        (double) addedToLarge / addedToSmall,
        1.3);
    List<Usage> usages =
        raceSpark(
            String.format(Locale.ROOT, "Iceberg, a night of %,d rows", large.size()),
            large,
            ofLarge,
            Ladle.syncIceberg(large, ofLarge, DAY),
            race);
    report.atLeast(
        "Iceberg, a night: Spark's MERGE INTO / Ladle", usages.get(0).over(usages.get(1)), 5);
  }

  /**
   * Both tables get the changes of the large one's {@link Night#RECENT}, at their own newest rows.
   */
  private Warehouse loadAndChange(Table table) throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Ladle.syncIceberg(table, warehouse, Night.EVE).run();
    table.change("SET @scale = " + large.size() + ";" + Night.RECENT.script(DAY));
    return warehouse;
  }

  private static long bytesAdded(Table table, Warehouse warehouse)
      throws IOException, SQLException {
    long before = warehouse.snapshotBytes();
    Ladle.syncIceberg(table, warehouse, DAY).run();
    return warehouse.snapshotBytes() - before;
  }

  /** Iceberg's metadata holds absolute paths, so both contenders work in the same directory. */
  static List<Usage> raceSpark(
      String work, Table source, Warehouse warehouse, Contender night, Race race)
      throws IOException, SQLException {
    Rows all = source.rows();
    Store eve = copyOf(warehouse.root());
    Ladle.syncIceberg(source, warehouse, DAY).run();
    Store changes = copyOf(warehouse.increment(DAY));
    String table = SparkIceberg.table(warehouse);
    replace(warehouse.root(), eve);
    Programs.run(SparkIceberg.command(List.of(warehouse), List.of(MERGE_ON_READ.formatted(table))));
    Store eveForSpark = copyOf(warehouse.root());

    Contender ladle = night.preparedBy(() -> replace(warehouse.root(), eve));
    Contender spark =
        new Contender(
                "Spark MERGE INTO",
                SparkIceberg.command(
                    List.of(warehouse), List.of(MERGE.formatted(table, changes.address()))))
            .preparedBy(() -> replace(warehouse.root(), eveForSpark));
    List<Usage> usages =
        race.run(
            work,
            List.of(
                spark.checkedBy(() -> SparkIceberg.verify(spark.name(), all, warehouse)), ladle));

    SparkIceberg.verify(ladle.name(), all, warehouse);
    for (Store directory : List.of(warehouse.root(), eve, eveForSpark, changes)) {
      directory.delete();
    }
    return usages;
  }

  private static Store copyOf(Store original) throws IOException {
    Store copy = LocalStore.temporary();
    replace(copy, original);
    return copy;
  }

  /** Flushes too, or the copy would be written to disk during a timed run. */
  private static void replace(Store target, Store original) throws IOException {
    target.delete();
    Programs.run(List.of("cp", "-a", original.address(), target.address()));
    Programs.run(List.of("sync", "--file-system", target.address()));
  }
}

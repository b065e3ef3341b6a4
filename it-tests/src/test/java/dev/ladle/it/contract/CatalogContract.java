package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.Partition;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.ColumnDefinitions;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.WritePlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link Catalog} must do. */
public abstract class CatalogContract {
  private static final Schema SCHEMA = Schema.parse("id int, note string");

  @TempDir Path tableDirectory;
  private final TableName name =
      new TableName("contract", "t" + Long.toHexString(System.nanoTime()));

  protected abstract Catalog catalog();

  private TableDefinition definition(String partitionColumn) {
    return new TableDefinition(
        name,
        "",
        ColumnDefinitions.of(SCHEMA),
        Formats.DEFAULT,
        new LocalLocation(tableDirectory),
        Stream.ofNullable(partitionColumn).toList(),
        TableDefinition.Ownership.EXTERNAL,
        TableDefinition.Growth.FIXED,
        Map.of());
  }

  private Partition data(String directory, FileFormat format) throws IOException {
    Location location = new LocalLocation(tableDirectory.resolve(directory));
    return new Partition(
        location,
        Batches.manifest(Batches.write(location, format, Batches.of(SCHEMA, List.of("1|a")))));
  }

  @Test
  void planningChangesNothingAndPreparingCanBeRepeated() {
    WritePlan planned = catalog().plan(definition("dt"));
    assertThat(catalog().find(name)).isEmpty();
    assertThat(catalog().prepare(definition("dt"))).isEqualTo(planned);
    assertThat(catalog().prepare(definition("dt"))).isEqualTo(planned);
    assertThat(catalog().find(name)).contains(planned.table());
  }

  @Test
  void aPartitionIsRegisteredOnceMovedAndDroppedWithoutItsFiles() throws IOException {
    catalog().prepare(definition("dt"));
    Partition first = data("dt=a", Formats.DEFAULT);
    assertThat(catalog().register(name, List.of("a"), first)).isTrue();
    assertThat(catalog().register(name, List.of("a"), first)).isFalse();
    assertThat(catalog().partitions(name)).containsExactly(List.of("a"));
    Partition moved = data("elsewhere", Formats.DEFAULT);
    assertThat(catalog().register(name, List.of("a"), moved)).isTrue();
    assertThat(catalog().partition(name, List.of("a")).map(HivePartition::location))
        .contains("file:" + moved.location());
    catalog().dropPartition(name, List.of("a"));
    catalog().dropPartition(name, List.of("a"));
    assertThat(catalog().partition(name, List.of("a")).map(HivePartition::location)).isEmpty();
    assertThat(Batches.show(moved.data())).containsExactly("1|a");
  }

  @Test
  void dataThatTheTableWouldMisreadIsRefused() throws IOException {
    catalog().prepare(definition("dt"));
    Partition text = data("dt=a", Formats.TEXT);
    assertThatThrownBy(() -> catalog().register(name, List.of("a"), text))
        .hasMessageContaining("it is stored as Parquet");
    assertThat(catalog().partitions(name)).isEmpty();
  }

  @Test
  void partitionedAndPlainTablesAreNotMixedUp() throws IOException {
    catalog().prepare(definition("dt"));
    Partition data = data("dt=a", Formats.DEFAULT);
    assertThatThrownBy(() -> catalog().registerWhole(name, data))
        .hasMessageContaining("partitioned by dt");
    assertThatThrownBy(() -> catalog().prepare(definition(null)))
        .hasMessageContaining("partitioned by dt");
  }

  @Test
  void theLatestTableExistsOnlyWhereTheCatalogOffersOne() throws IOException {
    catalog().prepare(definition("dt"));
    Partition data = data("dt=a", Formats.DEFAULT);
    catalog().latestTables().ifPresent(latest -> latest.pointLatest(name, name.latest(), data));
    assertThat(catalog().find(name.latest()).map(HiveTable::location))
        .isEqualTo(catalog().latestTables().map(offered -> "file:" + data.location()));
  }

  @Test
  void aTableOwnsItsDirectoryUntilItIsDropped() throws IOException {
    Location directory = new LocalLocation(tableDirectory);
    assertThat(catalog().owner(directory)).isEmpty();
    catalog().prepare(definition("dt"));
    Partition data = data("dt=a", Formats.DEFAULT);
    assertThat(catalog().owner(directory)).contains(name);
    assertThat(catalog().owner(data.location())).contains(name);
    catalog().drop(name);
    catalog().drop(name);
    assertThat(catalog().owner(directory)).isEmpty();
    assertThat(Batches.show(data.data())).containsExactly("1|a");
  }
}

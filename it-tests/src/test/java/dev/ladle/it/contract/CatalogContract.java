package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.catalog.Catalog;
import dev.ladle.catalog.ColumnDefinitions;
import dev.ladle.catalog.HiveTable;
import dev.ladle.catalog.TableDefinition;
import dev.ladle.catalog.TableName;
import dev.ladle.catalog.WritePlan;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.format.registry.Formats;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
        partitionColumn,
        TableDefinition.Ownership.EXTERNAL,
        TableDefinition.Growth.FIXED);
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
    assertThat(catalog().register(name, "a", first)).isTrue();
    assertThat(catalog().register(name, "a", first)).isFalse();
    assertThat(catalog().missingPartitions(name, List.of("c", "a", "b"))).containsExactly("c", "b");
    Partition moved = data("elsewhere", Formats.DEFAULT);
    assertThat(catalog().register(name, "a", moved)).isTrue();
    assertThat(catalog().partitionLocation(name, "a")).contains("file:" + moved.location());
    catalog().dropPartition(name, "a");
    catalog().dropPartition(name, "a");
    assertThat(catalog().partitionLocation(name, "a")).isEmpty();
    assertThat(Batches.show(moved.data())).containsExactly("1|a");
  }

  @Test
  void dataThatTheTableWouldMisreadIsRefused() throws IOException {
    catalog().prepare(definition("dt"));
    Partition text = data("dt=a", Formats.TEXT);
    assertThatThrownBy(() -> catalog().register(name, "a", text))
        .hasMessageContaining("it is stored as Parquet");
    assertThat(catalog().missingPartitions(name, List.of("a"))).containsExactly("a");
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
    catalog().latestTables().ifPresent(latest -> latest.pointLatest(name, data));
    assertThat(catalog().find(name.latest()).map(HiveTable::location))
        .isEqualTo(catalog().latestTables().map(offered -> "file:" + data.location()));
  }
}

package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Schema;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.hive.ColumnDefinitions;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableDefinition.Growth;
import dev.ladle.tables.hive.TableDefinition.Ownership;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.metastore.HiveCatalog;
import dev.ladle.tables.hive.metastore.MetastoreSite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A run outlives the metastore that it first connected to. */
class HiveFailoverIT {
  @Test
  void aCallMovesToTheNextMetastoreWhenItsOwnDies() throws IOException {
    TableName name = new TableName("shop", "orders");
    TableDefinition wanted =
        new TableDefinition(
            name,
            "",
            ColumnDefinitions.of(Schema.parse("id int")),
            Formats.PARQUET,
            null,
            List.of("dt"),
            Ownership.EXTERNAL,
            Growth.FIXED,
            Map.of());
    HiveCatalog catalog;
    try (Metastore second = Metastore.start(HiveVersion.HIVE_2_3)) {
      try (Metastore first = Metastore.start(HiveVersion.HIVE_2_3)) {
        catalog =
            HiveCatalog.connect(MetastoreSite.find(Map.of(), first.uri() + "," + second.uri()));
        assertThat(catalog.find(name)).isEmpty();
      }
      catalog.prepare(wanted);
      assertThat(catalog.find(name)).isPresent();
    }
    try (catalog) {
      assertThatThrownBy(() -> catalog.find(name))
          .hasMessageContainingAll("No Hive metastore answered", "describe the table shop.orders");
    }
  }
}

package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.catalog.ColumnDefinitions;
import dev.ladle.catalog.TableDefinition;
import dev.ladle.catalog.TableDefinition.Growth;
import dev.ladle.catalog.TableDefinition.Ownership;
import dev.ladle.catalog.TableName;
import dev.ladle.catalog.metastore.HiveCatalog;
import dev.ladle.catalog.metastore.MetastoreSite;
import dev.ladle.common.format.registry.Formats;
import dev.ladle.common.rows.Schema;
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

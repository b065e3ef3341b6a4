package dev.ladle.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.hive.HiveCatalog;
import dev.ladle.hive.MetastoreSite;
import dev.ladle.hive.TableName;
import dev.ladle.hive.WantedColumns;
import dev.ladle.hive.WantedTable;
import dev.ladle.hive.WantedTable.Growth;
import dev.ladle.hive.WantedTable.Ownership;
import dev.ladle.partition.FileFormat;
import dev.ladle.rows.Schema;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A run outlives the metastore that it first connected to. */
class HiveFailoverIT {
  @Test
  void aCallMovesToTheNextMetastoreWhenItsOwnDies() throws IOException {
    TableName name = new TableName("shop", "orders");
    WantedTable wanted =
        new WantedTable(
            name,
            "",
            WantedColumns.of(Schema.parse("id int")),
            FileFormat.PARQUET,
            null,
            "dt",
            Ownership.EXTERNAL,
            Growth.FIXED);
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

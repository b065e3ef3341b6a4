package dev.ladle.cluster;

import static dev.ladle.cluster.Partitions.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.hive.HiveCatalog;
import dev.ladle.hive.MetastoreSite;
import dev.ladle.hive.TableName;
import dev.ladle.hive.WantedColumns;
import dev.ladle.hive.WantedTable;
import dev.ladle.hive.WantedTable.Growth;
import dev.ladle.hive.WantedTable.Ownership;
import dev.ladle.partition.FileFormat;
import dev.ladle.rows.Schema;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Hive reads partitions through a name service, before and after a NameNode is lost. */
class HiveOnHaHdfsIT {
  @Test
  void partitionsFromBeforeAndAfterAFailoverAreBothSelected() throws IOException {
    Schema schema = Schema.parse("id int");
    TableName name = new TableName("shop", "orders");
    try (HaHdfs hdfs = new HaHdfs();
        Metastore metastore = Metastore.start(HiveVersion.HIVE_4_0, hdfs);
        SqlSession hive = SqlSession.hive(metastore, ZoneOffset.UTC);
        HiveCatalog catalog =
            HiveCatalog.connect(MetastoreSite.find(hdfs.site().environment(), null))) {
      Location table = new Storage(hdfs.site().environment()).resolve("/shop/orders");
      catalog.prepare(
          new WantedTable(
              name,
              "",
              WantedColumns.of(schema),
              FileFormat.PARQUET,
              table,
              "dt",
              Ownership.EXTERNAL,
              Growth.FIXED));
      catalog.register(
          name,
          "a",
          Partitions.publish(table.child("dt=a"), FileFormat.PARQUET, schema, List.of(row("1"))));
      hdfs.failOver();
      catalog.register(
          name,
          "b",
          Partitions.publish(table.child("dt=b"), FileFormat.PARQUET, schema, List.of(row("2"))));

      assertThat(catalog.partitionLocation(name, "b")).contains(hdfs.uri("/shop/orders/dt=b"));
      assertThat(hive.run("select * from shop.orders"))
          .containsExactly(row("1", "a"), row("2", "b"));
    }
  }
}

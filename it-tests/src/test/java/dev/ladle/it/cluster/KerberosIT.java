package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.metastore.HiveCatalog;
import dev.ladle.tables.hive.metastore.MetastoreSite;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** bin/ladle on an HDFS and a metastore that both demand Kerberos. */
class KerberosIT {
  @AutoClose private static KerberisedHdfs hdfs;
  private static Orders orders;

  @TempDir Path files;

  @BeforeAll
  static void start() throws Exception {
    hdfs = new KerberisedHdfs();
    orders = Orders.create();
  }

  @Test
  void aKeytabOrATicketCacheLoadsAndRegisters() throws Exception {
    Orders changing = Orders.create();
    try (Metastore metastore = Metastore.start(hdfs)) {
      Sockets.assertLoopbackOnly();
      List<Object> hive = List.of(changing.database().login(), "--hive-database", "shop");
      run(Map.of(), Orders.sync("shop", Orders.FIRST_DAY), hive, keytab()).succeeded();
      changing.changeOnSecondDay();
      run(
              Map.of("KRB5CCNAME", "FILE:" + hdfs.userTicketCache()),
              Orders.sync("shop", Orders.SECOND_DAY),
              hive)
          .succeeded();

      String partition = "/user/etl/shop/dwd_orders/dt=" + Orders.SECOND_DAY;
      changing.assertCopiedTo(hdfs.fileSystem(), partition, files);
      assertOwnedByTheUser(partition);
      try (HiveCatalog catalog =
          HiveCatalog.connect(MetastoreSite.find(metastore.site().environment(), null))) {
        TableName snapshots = new TableName("shop", "dwd_orders");
        assertThat(catalog.partitions(snapshots)).contains(List.of(Orders.FIRST_DAY));
        assertThat(
                catalog
                    .partition(snapshots, List.of(Orders.SECOND_DAY))
                    .map(HivePartition::location))
            .contains(hdfs.uri(partition));
      }
      run(Map.of(), Orders.sync("file:" + files, Orders.FIRST_DAY), hive)
          .refused("no Kerberos login", "kinit");
    }
  }

  @Test
  void aLoadOutlastsItsTicket() throws Exception {
    Path shortLived =
        Files.writeString(
            files.resolve("krb5.conf"),
            Files.readString(hdfs.krb5Conf())
                .replace("[libdefaults]", "[libdefaults]\n ticket_lifetime = 8s"));
    Ladle.Run run =
        run(
                Map.of("KRB5_CONFIG", shortLived.toString()),
                Orders.sync("long", Orders.FIRST_DAY),
                orders.database().login(),
                keytab(),
                Orders.lasting(20),
                // Each call to the NameNode must then authenticate anew.
                "-D",
                "ipc.client.connection.maxidletime=200",
                "-D",
                "hadoop.kerberos.min.seconds.before.relogin=1",
                "--verbose")
            .succeeded();
    assertThat(run.err()).contains("Keytab auto renewal enabled : true");
    orders.assertCopiedTo(
        hdfs.fileSystem(), "/user/etl/long/dwd_orders/dt=" + Orders.FIRST_DAY, files);
  }

  @Test
  void executorsWithoutALoginWriteAsTheUser() throws Exception {
    try (SparkHome spark = new SparkHome(SparkVersion.SPARK_3_5)) {
      run(
              spark.environment(),
              Orders.sync("spark", Orders.FIRST_DAY),
              orders.database().login(),
              keytab(),
              "--engine",
              "spark",
              "--master",
              "local-cluster[1,1,1024]",
              // In place of each node's /etc/krb5.conf.
              SparkHome.conf(
                  "spark.executor.defaultJavaOptions=-Djava.security.krb5.conf=" + hdfs.krb5Conf()))
          .succeeded();
    }
    String partition = "/user/etl/spark/dwd_orders/dt=" + Orders.FIRST_DAY;
    orders.assertCopiedTo(hdfs.fileSystem(), partition, files);
    assertOwnedByTheUser(partition);
  }

  @Test
  void saysWhatIsWrongWithALogin() throws IOException {
    List<Object> sync =
        List.of(Orders.sync("/user/etl/none", Orders.FIRST_DAY), orders.database().login());
    run(Map.of(), sync).refused("Kerberos", "kinit", "--keytab");
    run(
            Map.of(),
            sync,
            "--principal",
            "other@" + KerberisedHdfs.REALM,
            "--keytab",
            hdfs.userKeytab())
        .refused("no key for that principal");
    run(Map.of(), sync, "--principal", "etl", "--keytab", files.resolve("absent"))
        .refused("absent is not a local file");
    run(Map.of(), sync, "--principal", "etl").exited(2).misused("go together");
    Ladle.start(Map.of(), "cat", files, keytab()).finish().refused("do not turn Kerberos on");
  }

  private static void assertOwnedByTheUser(String partition) throws IOException {
    assertThat(hdfs.fileSystem().listStatus(new org.apache.hadoop.fs.Path(partition)))
        .extracting(FileStatus::getOwner)
        .containsOnly(KerberisedHdfs.USER);
  }

  private static List<Object> keytab() {
    return List.of("--principal", KerberisedHdfs.USER_PRINCIPAL, "--keytab", hdfs.userKeytab());
  }

  private static Ladle.Run run(Map<String, String> more, Object... arguments) throws IOException {
    Map<String, String> environment = new HashMap<>(hdfs.site().environment());
    environment.put("KRB5_CONFIG", hdfs.krb5Conf().toString());
    // Not the ticket of whoever runs the tests.
    environment.put("KRB5CCNAME", hdfs.site().path().resolve("absent").toString());
    environment.putAll(more);
    return Ladle.start(environment, arguments).finish();
  }
}

package dev.ladle.cluster;

import static dev.ladle.cluster.Partitions.row;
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
import dev.ladle.servers.Programs;
import dev.ladle.storage.Location;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;

/** The catalog on a metastore and an HDFS that both demand Kerberos. */
class KerberosCatalogIT {
  private static final Schema SCHEMA = Schema.parse("id int");

  @Test
  void aKeytabOrATicketCacheIsEnoughAndNothingLessIs() throws Exception {
    try (KerberisedHdfs hdfs = new KerberisedHdfs();
        Metastore metastore = Metastore.start(hdfs)) {
      Map<String, String> environment = metastore.site().environment();
      MetastoreSite site = MetastoreSite.find(environment, null);

      UserGroupInformation byKeytab =
          UserGroupInformation.loginUserFromKeytabAndReturnUGI(
              KerberisedHdfs.USER_PRINCIPAL, hdfs.userKeytab().toString());
      assertThat(as(byKeytab, () -> load(environment, "a")))
          .contains(hdfs.uri("/user/etl/orders/dt=a"));
      assertThat(
              hdfs.fileSystem()
                  .getFileStatus(new org.apache.hadoop.fs.Path("/user/etl/orders"))
                  .getOwner())
          .isEqualTo(KerberisedHdfs.USER);

      assertThat(loadInAnotherProcess(hdfs)).contains(hdfs.uri("/user/etl/orders/dt=b"));

      assertThatThrownBy(
              () ->
                  as(
                      UserGroupInformation.createRemoteUser("guest"),
                      () -> HiveCatalog.connect(site)))
          .hasMessageContainingAll("guest has no Kerberos login", "kinit");
      assertThatThrownBy(() -> HiveCatalog.connect(MetastoreSite.find(Map.of(), metastore.uri())))
          .hasMessageContaining("Kerberos settings");
    }
  }

  private static String loadInAnotherProcess(KerberisedHdfs hdfs) throws IOException {
    return Programs.run(
        List.of(
            "env",
            "HADOOP_CONF_DIR=" + hdfs.site().path(),
            "KRB5CCNAME=" + hdfs.userTicketCache(),
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Djava.security.krb5.conf=" + hdfs.krb5Conf(),
            "-cp",
            System.getProperty("java.class.path"),
            KerberosCatalogIT.class.getName()));
  }

  /** The other process, which has only the site files and the ticket cache. */
  public static void main(String[] arguments) throws IOException {
    System.out.println(load(System.getenv(), "b"));
  }

  private static Optional<String> load(Map<String, String> environment, String day)
      throws IOException {
    TableName name = new TableName("shop", "orders");
    Location table = new Storage(environment).resolve("orders");
    try (HiveCatalog catalog = HiveCatalog.connect(MetastoreSite.find(environment, null))) {
      catalog.prepare(
          new WantedTable(
              name,
              "",
              WantedColumns.of(SCHEMA),
              FileFormat.PARQUET,
              table,
              "dt",
              Ownership.EXTERNAL,
              Growth.FIXED));
      catalog.register(
          name,
          day,
          Partitions.publish(
              table.child("dt=" + day), FileFormat.PARQUET, SCHEMA, List.of(row("1"))));
      return catalog.partitionLocation(name, day);
    }
  }

  private static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> action)
      throws IOException, InterruptedException {
    return user.doAs(action);
  }
}

package dev.ladle.it.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A KDC, and in this JVM an HDFS that demands its tickets. That changes Hadoop's login for the
 * whole JVM, so a test class may start only one, and must act as {@link #USER} through doAs.
 */
public final class KerberisedHdfs implements AutoCloseable {
  public static final String REALM = "LADLE.TEST";

  /** An ordinary user, who owns {@code /user/etl} and may write below {@code /warehouse}. */
  public static final String USER = "etl";

  public static final String USER_PRINCIPAL = USER + "@" + REALM;

  private final ServerJvm kdc = new ServerJvm("kdc", false);
  private final SiteDirectory site =
      new SiteDirectory(Files.createDirectory(kdc.directory().resolve("conf")));
  private final MiniDFSCluster cluster;

  public KerberisedHdfs() throws IOException {
    kdc.start("Kdc", site.path().toString(), USER);
    kdc.awaitReady(() -> Files.exists(krb5Conf()));
    System.setProperty("java.security.krb5.conf", krb5Conf().toString());

    Map<String, String> core = new HashMap<>();
    core.put("hadoop.security.authentication", "kerberos");
    core.put("hadoop.rpc.protection", "privacy");
    core.put("hadoop.proxyuser.hive.hosts", "*");
    core.put("hadoop.proxyuser.hive.users", USER);
    Map<String, String> hdfs =
        Map.of(
            "dfs.replication",
            "1",
            "dfs.namenode.kerberos.principal",
            "hdfs/localhost@" + REALM,
            "dfs.datanode.kerberos.principal",
            "hdfs/localhost@" + REALM,
            "dfs.data.transfer.protection",
            "privacy");
    Configuration configuration = serverSettings();
    core.forEach(configuration::set);
    hdfs.forEach(configuration::set);
    UserGroupInformation.setConfiguration(configuration);
    cluster =
        new MiniDFSCluster.Builder(configuration, kdc.directory().resolve("data").toFile()).build();
    cluster.waitActive();
    makeDirectory("/user/" + USER, USER, "755");
    makeDirectory("/warehouse", "hive", "777");
    makeDirectory("/warehouse/managed", "hive", "777");
    makeDirectory("/warehouse/external", "hive", "777");

    core.put("fs.defaultFS", uri(""));
    site.write("core-site.xml", core);
    site.write("hdfs-site.xml", hdfs);
  }

  private Configuration serverSettings() {
    Configuration configuration = new Configuration();
    for (String keytab :
        List.of(
            "dfs.namenode.keytab.file",
            "dfs.datanode.keytab.file",
            "dfs.web.authentication.kerberos.keytab")) {
      configuration.set(keytab, servicesKeytab().toString());
    }
    configuration.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + REALM);
    configuration.setBoolean("dfs.block.access.token.enable", true);
    configuration.set("dfs.http.policy", "HTTP_ONLY");
    configuration.setBoolean("ignore.secure.ports.for.testing", true);
    configuration.setInt("dfs.heartbeat.interval", 1);
    return configuration;
  }

  private void makeDirectory(String name, String owner, String mode) throws IOException {
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(name);
    fileSystem().mkdirs(path);
    fileSystem().setOwner(path, owner, owner);
    fileSystem().setPermission(path, new FsPermission(mode));
  }

  public SiteDirectory site() {
    return site;
  }

  /** Another JVM needs this as {@code -Djava.security.krb5.conf}; Java ignores KRB5_CONFIG. */
  public Path krb5Conf() {
    return site.path().resolve("krb5.conf");
  }

  public Path userKeytab() {
    return site.path().resolve("user.keytab");
  }

  /** What kinit would have left for the user. Name it in KRB5CCNAME. */
  public Path userTicketCache() {
    return site.path().resolve("user.ccache");
  }

  Path servicesKeytab() {
    return site.path().resolve("services.keytab");
  }

  /** The full address of an absolute path. */
  public String uri(String path) {
    return "hdfs://localhost:" + cluster.getNameNodePort() + path;
  }

  /** The file system as its superuser. */
  public DistributedFileSystem fileSystem() throws IOException {
    return cluster.getFileSystem();
  }

  @Override
  public void close() throws IOException {
    try (kdc) {
      cluster.shutdown();
    }
  }
}

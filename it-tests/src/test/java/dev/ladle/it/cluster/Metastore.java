package dev.ladle.it.cluster;

import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;

/** A real Hive metastore on an in-memory Derby, in a JVM of its own. */
public final class Metastore implements AutoCloseable {
  private final HiveVersion version;
  private final ServerJvm jvm;
  private final SiteDirectory site;
  private final int port = Programs.freePort();
  private String warehouse;

  private Metastore(HiveVersion version, ServerJvm jvm, SiteDirectory site) throws IOException {
    this.version = version;
    this.jvm = jvm;
    this.site = site;
  }

  /** A metastore whose warehouse is a local directory. */
  public static Metastore start(HiveVersion version) throws IOException {
    ServerJvm jvm = version.newJvm();
    SiteDirectory site = new SiteDirectory(Files.createDirectory(jvm.directory().resolve("conf")));
    return new Metastore(version, jvm, site)
        .launch("file:" + jvm.directory().resolve("warehouse"), Map.of(), Map.of());
  }

  /** A metastore whose warehouse is on that HDFS. It adds its hive-site.xml to the site. */
  public static Metastore start(HiveVersion version, HaHdfs hdfs) throws IOException {
    return new Metastore(version, version.newJvm(), hdfs.site())
        .launch(hdfs.uri("/warehouse"), Map.of(), Map.of());
  }

  /** A Hive 4.0 metastore that demands Kerberos. It adds its hive-site.xml to the site. */
  public static Metastore start(KerberisedHdfs hdfs) throws IOException {
    ServerJvm jvm = HiveVersion.HIVE_4_0.newJvm();
    jvm.property("java.security.krb5.conf", hdfs.krb5Conf());
    return new Metastore(HiveVersion.HIVE_4_0, jvm, hdfs.site())
        .launch(
            hdfs.uri("/warehouse"),
            Map.of(
                "hive.metastore.sasl.enabled",
                "true",
                "hive.metastore.kerberos.principal",
                "hive/localhost@" + KerberisedHdfs.REALM),
            Map.of("hive.metastore.kerberos.keytab.file", hdfs.servicesKeytab().toString()));
  }

  /** A Hive 2.3 metastore that grants locks, and can reach the tests' S3. */
  public static Metastore startOnLake() throws IOException {
    ServerJvm jvm = new ServerJvm("spark-lake", false);
    jvm.property("locks", true);
    jvm.variable("AWS_EC2_METADATA_DISABLED", true);
    SiteDirectory site = new SiteDirectory(Files.createDirectory(jvm.directory().resolve("conf")));
    site.write("core-site.xml", Servers.s3().hadoopSettings());
    return new Metastore(HiveVersion.HIVE_2_3, jvm, site)
        .launch("file:" + jvm.directory().resolve("warehouse"), Map.of(), Map.of());
  }

  String warehouse() {
    return warehouse;
  }

  private Metastore launch(
      String warehouse, Map<String, String> shared, Map<String, String> serverOnly)
      throws IOException {
    this.warehouse = warehouse;
    Map<String, String> server = new HashMap<>(shared);
    server.putAll(serverOnly);
    server.put("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    server.put("datanucleus.schema.autoCreateAll", "true");
    server.put("hive.metastore.schema.verification", "false");
    server.put("hive.metastore.warehouse.dir", warehouse + "/managed");
    server.put("hive.metastore.warehouse.external.dir", warehouse + "/external");
    server.put("hive.metastore.event.db.notification.api.auth", "false");
    server.put("metastore.thrift.bind.host", "localhost");
    server.put("hive.async.log.enabled", "false");
    Map<String, String> client = new HashMap<>(shared);
    client.put("hive.metastore.uris", uri());
    try {
      new SiteDirectory(jvm.directory()).write("hive-site.xml", server);
      site.copyHadoopFilesTo(jvm.directory());
      site.write("hive-site.xml", client);
      jvm.start(version.metastoreClass(), Integer.toString(port));
      jvm.awaitReady(() -> listens(port));
      return this;
    } catch (IOException | RuntimeException e) {
      jvm.close();
      throw e;
    }
  }

  static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  public HiveVersion version() {
    return version;
  }

  public String uri() {
    return "thrift://localhost:" + port;
  }

  /** Holds the hive-site.xml that a client of this metastore would have. */
  public SiteDirectory site() {
    return site;
  }

  @Override
  public void close() throws IOException {
    jvm.close();
  }
}

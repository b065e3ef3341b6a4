package dev.ladle.it.cluster;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;

/** Two NameNodes behind one name service, and a DataNode, in this JVM. */
public final class HaHdfs implements AutoCloseable {
  private static final String SERVICE = "ladle";

  private final Path directory = Files.createTempDirectory("ladle-ha-hdfs");
  private final SiteDirectory site =
      new SiteDirectory(Files.createDirectory(directory.resolve("conf")));
  private final MiniDFSCluster cluster;
  private int active;

  public HaHdfs() throws IOException {
    Configuration configuration = new Configuration();
    configuration.setInt("dfs.heartbeat.interval", 1);
    configuration.setBoolean("dfs.namenode.acls.enabled", true);
    configuration.setInt("dfs.ha.tail-edits.period", 1);
    MiniDFSNNTopology topology =
        new MiniDFSNNTopology()
            .addNameservice(
                new MiniDFSNNTopology.NSConf(SERVICE)
                    .addNN(new MiniDFSNNTopology.NNConf("nn0"))
                    .addNN(new MiniDFSNNTopology.NNConf("nn1")));
    cluster =
        new MiniDFSCluster.Builder(configuration, directory.resolve("data").toFile())
            .nnTopology(topology)
            .build();
    cluster.waitActive();
    cluster.transitionToActive(active);
    site.write("core-site.xml", Map.of("fs.defaultFS", uri("")));
    site.write(
        "hdfs-site.xml",
        Map.of(
            "dfs.replication",
            "1",
            "dfs.nameservices",
            SERVICE,
            "dfs.ha.namenodes." + SERVICE,
            "nn0,nn1",
            "dfs.namenode.rpc-address." + SERVICE + ".nn0",
            "127.0.0.1:" + cluster.getNameNodePort(0),
            "dfs.namenode.rpc-address." + SERVICE + ".nn1",
            "127.0.0.1:" + cluster.getNameNodePort(1),
            "dfs.client.failover.proxy.provider." + SERVICE,
            "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"));
  }

  public SiteDirectory site() {
    return site;
  }

  /** The full address of an absolute path. */
  public String uri(String path) {
    return "hdfs://" + SERVICE + path;
  }

  /** Stops the active NameNode for good, and promotes the other. */
  public void failOver() throws IOException {
    cluster.shutdownNameNode(active);
    active = 1 - active;
    cluster.transitionToActive(active);
  }

  /** A direct connection to the NameNode that is active now. */
  public DistributedFileSystem fileSystem() throws IOException {
    return cluster.getFileSystem(active);
  }

  @Override
  public void close() throws IOException {
    cluster.shutdown();
    Programs.delete(directory);
  }
}

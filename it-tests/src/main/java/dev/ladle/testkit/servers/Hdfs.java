package dev.ladle.testkit.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A real NameNode and DataNode in this JVM. */
public final class Hdfs implements AutoCloseable {
  /** The name of a key for encryption zones. */
  public static final String KEY = "zone-key";

  private final Path directory = Files.createTempDirectory("ladle-hdfs");
  private final MiniDFSCluster cluster;

  public Hdfs() throws IOException {
    Configuration configuration = new Configuration();
    configuration.setInt("dfs.namenode.fs-limits.min-block-size", 0);
    configuration.setInt("dfs.heartbeat.interval", 1);
    configuration.set(
        "hadoop.security.key.provider.path", "jceks://file" + directory.resolve("keys.jceks"));
    cluster = new MiniDFSCluster.Builder(configuration, directory.resolve("data").toFile()).build();
    cluster.waitActive();
    KeyProvider keys = cluster.getNamesystem().getProvider();
    try {
      keys.createKey(KEY, KeyProvider.options(configuration));
    } catch (NoSuchAlgorithmException e) {
      throw new IOException(e);
    }
    keys.flush();
  }

  /** The full address of an absolute path. */
  public String uri(String path) {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + path;
  }

  /** The address of WebHDFS. */
  public String web() {
    return "http://127.0.0.1:" + cluster.getNameNode().getHttpAddress().getPort() + "/webhdfs/v1";
  }

  public DistributedFileSystem fileSystem() throws IOException {
    return cluster.getFileSystem();
  }

  /** Sets how long a silent client keeps its files before another may take them. */
  public void leasePeriod(Duration period) {
    cluster.setLeasePeriod(period.toMillis(), Duration.ofMinutes(20).toMillis());
  }

  /** Stops the NameNode and the DataNode with their files open, and starts them again. */
  public void restart() throws IOException {
    MiniDFSCluster.DataNodeProperties stopped = cluster.stopDataNode(0);
    cluster.restartNameNode(false);
    cluster.restartDataNode(stopped, true);
    cluster.waitActive();
    cluster.waitClusterUp();
  }

  @Override
  public void close() throws IOException {
    cluster.shutdown();
    Programs.delete(directory);
  }
}

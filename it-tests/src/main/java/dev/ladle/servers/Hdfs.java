package dev.ladle.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A real NameNode and DataNode in this JVM. */
public final class Hdfs implements AutoCloseable {
  private final Path directory = Files.createTempDirectory("ladle-hdfs");
  private final MiniDFSCluster cluster;

  public Hdfs() throws IOException {
    Configuration configuration = new Configuration();
    configuration.setInt("dfs.namenode.fs-limits.min-block-size", 0);
    configuration.setInt("dfs.heartbeat.interval", 1);
    cluster = new MiniDFSCluster.Builder(configuration, directory.toFile()).build();
    cluster.waitActive();
  }

  /** The full address of an absolute path. */
  public String uri(String path) {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + path;
  }

  public DistributedFileSystem fileSystem() throws IOException {
    return cluster.getFileSystem();
  }

  /** Sets how long a silent client keeps its files before another may take them. */
  public void leasePeriod(Duration period) {
    cluster.setLeasePeriod(period.toMillis(), Duration.ofMinutes(20).toMillis());
  }

  @Override
  public void close() throws IOException {
    cluster.shutdown();
    Programs.delete(directory);
  }
}

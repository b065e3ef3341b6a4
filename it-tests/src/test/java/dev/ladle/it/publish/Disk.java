package dev.ladle.it.publish;

import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The file systems that Ladle publishes to. */
enum Disk {
  LOCAL,
  HDFS;

  /** A directory that nothing else uses. */
  Location newDirectory(Path temporary) throws IOException {
    String path = temporary.resolve(UUID.randomUUID().toString()).toString();
    return new Storage(Map.of()).resolve(this == LOCAL ? path : Servers.hdfs().uri(path));
  }

  static List<String> names(Location directory) throws IOException {
    return directory.list().stream().map(Location.Entry::name).toList();
  }

  static org.apache.hadoop.fs.Path hadoopPath(Location location) {
    return new org.apache.hadoop.fs.Path(location.toString());
  }
}

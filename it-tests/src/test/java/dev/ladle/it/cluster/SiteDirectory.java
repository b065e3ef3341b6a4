package dev.ladle.it.cluster;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** A directory of site files, as HADOOP_CONF_DIR names one on a real cluster. */
public record SiteDirectory(Path path) {
  /** What a {@code ladle} process or a {@code Storage} needs to find these servers. */
  public Map<String, String> environment() {
    return Map.of("HADOOP_CONF_DIR", path.toString());
  }

  /** Writes a site file, such as {@code hive-site.xml}. */
  public void write(String name, Map<String, String> settings) throws IOException {
    Configuration site = new Configuration(false);
    settings.forEach(site::set);
    try (Writer out = Files.newBufferedWriter(path.resolve(name))) {
      site.writeXml(out);
    }
  }

  void copyHadoopFilesTo(Path directory) throws IOException {
    for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
      if (Files.exists(path.resolve(name))) {
        Files.copy(path.resolve(name), directory.resolve(name));
      }
    }
  }
}

package dev.ladle.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.security.UserGroupInformation;

/** Loads Hadoop's configuration. Kept apart, so that a local run never loads Hadoop. */
final class HadoopSite {
  private HadoopSite() {}

  static Configuration load(List<Path> siteFiles, Map<String, String> settings) {
    Configuration configuration = new HdfsConfiguration();
    siteFiles.forEach(
        file -> configuration.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
    settings.forEach(configuration::set);
    // Hadoop's own exit hook would close the file system before a stopped run has cleared up.
    configuration.setBoolean("fs.automatic.close", false);
    UserGroupInformation.setConfiguration(configuration);
    return configuration;
  }
}

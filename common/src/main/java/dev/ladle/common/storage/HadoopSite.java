package dev.ladle.common.storage;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys.BlockWrite;
import org.apache.hadoop.security.SecurityUtil;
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
    retryClosingSooner(configuration);
    UserGroupInformation.setConfiguration(configuration);
    return configuration;
  }

  /**
   * A file closes only once a DataNode has reported its last block, which is often a moment late.
   * Hadoop would then sleep for 400 ms. The pauses double, so these add up to more than its five.
   */
  private static void retryClosingSooner(Configuration configuration) {
    String pause = BlockWrite.LOCATEFOLLOWINGBLOCK_INITIAL_DELAY_MS_KEY;
    String retries = BlockWrite.LOCATEFOLLOWINGBLOCK_RETRIES_KEY;
    if (configuration.get(pause) == null && configuration.get(retries) == null) {
      configuration.setInt(pause, 5);
      configuration.setInt(retries, 12);
    }
  }

  /**
   * Returns what the site files and the command line say, without this Hadoop version's defaults.
   */
  static Map<String, String> changedSettings(Configuration configuration) {
    Map<String, String> changed = new HashMap<>();
    for (Map.Entry<String, String> setting : configuration) {
      String[] sources = configuration.getPropertySources(setting.getKey());
      if (sources == null || !sources[sources.length - 1].endsWith("-default.xml")) {
        changed.put(
            setting.getKey(),
            requireNonNullElse(configuration.get(setting.getKey()), setting.getValue()));
      }
    }
    return changed;
  }

  /**
   * Logs in for the whole process, and again in the background whenever the ticket nears its end.
   */
  static synchronized void logIn(Keytab keytab, Configuration configuration) {
    if (Keytab.inUse().equals(Optional.of(keytab))) {
      return;
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      throw new LadleException(
          "--principal is given, but the site files do not turn Kerberos on. Point HADOOP_CONF_DIR"
              + " at the cluster's core-site.xml, or leave out --principal and --keytab.");
    }
    configuration.setBoolean("hadoop.kerberos.keytab.login.autorenewal.enabled", true);
    UserGroupInformation.setConfiguration(configuration);
    try {
      UserGroupInformation.loginUserFromKeytab(
          SecurityUtil.getServerPrincipal(keytab.principal(), ""), keytab.file().toString());
    } catch (IOException e) {
      String reason = Storage.reason(e.getCause() instanceof Exception cause ? cause : e);
      throw new LadleException(
          e,
          "Kerberos refused %s with the keytab %s: %s. Compare --principal with `klist -k`, and"
              + " check krb5.conf.",
          keytab.principal(),
          keytab.file(),
          reason.contains("Unable to obtain password")
              ? "it holds no key for that principal"
              : reason);
    }
    keytab.markInUse();
  }

  /**
   * Without this check, the first call fails with "Client cannot authenticate via:[TOKEN,
   * KERBEROS]".
   */
  static void checkLogin(Location location) throws IOException {
    if (!(location instanceof HadoopLocation hadoop)
        || !(hadoop.fileSystem() instanceof DistributedFileSystem hdfs)
        || !UserGroupInformation.isSecurityEnabled()
        || hdfs.getConf().getBoolean("ipc.client.fallback-to-simple-auth-allowed", false)) {
      return;
    }
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    if (user.getTokens().isEmpty()
        && !requireNonNullElse(user.getRealUser(), user).hasKerberosCredentials()) {
      throw new LadleException(
          "%s needs Kerberos, but %s has no valid ticket. Run kinit with a FILE: ticket cache, or"
              + " give --principal and --keytab.",
          hdfs.getUri(), user.getUserName());
    }
  }
}

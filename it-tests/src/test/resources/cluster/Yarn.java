import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** A resource manager and a node manager, which leave yarn-site.xml in the given directory. */
public final class Yarn {
  public static void main(String[] arguments) throws Exception {
    // Its log goes to standard output, which nobody reads.
    System.setOut(System.err);
    Configuration settings = new YarnConfiguration();
    settings.set("yarn.resourcemanager.hostname", "localhost");
    settings.set("yarn.resourcemanager.bind-host", "localhost");
    settings.set("yarn.nodemanager.hostname", "localhost");
    settings.set("yarn.nodemanager.bind-host", "localhost");
    settings.set("yarn.minicluster.yarn.nodemanager.resource.memory-mb", "8192");
    settings.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    settings.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
    MiniYARNCluster cluster = new MiniYARNCluster("yarn", 1, 1, 1);
    cluster.init(settings);
    cluster.start();
    cluster.waitForNodeManagersToConnect(60_000);

    Configuration site = new Configuration(false);
    for (String key : List.of(YarnConfiguration.RM_ADDRESS, YarnConfiguration.RM_SCHEDULER_ADDRESS)) {
      site.set(key, cluster.getConfig().get(key));
    }
    Path unready = Path.of(arguments[0], "yarn-site.new");
    try (Writer out = Files.newBufferedWriter(unready)) {
      site.writeXml(out);
    }
    Files.move(unready, unready.resolveSibling("yarn-site.xml"));
    Lifeline.await();
  }
}

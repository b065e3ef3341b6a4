package dev.ladle.cli.options;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.metastore.HiveCatalog;
import dev.ladle.tables.hive.metastore.MetastoreSite;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where Hive's metastore is. */
public final class MetastoreOptions {
  @Option(
      names = "--hive-metastore",
      paramLabel = "URI[,URI]",
      description = "The metastore, if hive-site.xml does not name it.")
  private @Nullable String uris;

  public boolean isGiven() {
    return uris != null;
  }

  public MetastoreSite site(CommandContext context) {
    return MetastoreSite.find(context.environment(), uris);
  }

  /** The site's security settings must be loaded first, since the metastore's client uses them. */
  public static Catalog connect(MetastoreSite site, Storage storage) {
    storage.loadSite();
    return HiveCatalog.connect(site);
  }
}

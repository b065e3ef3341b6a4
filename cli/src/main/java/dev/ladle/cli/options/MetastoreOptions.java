package dev.ladle.cli.options;

import dev.ladle.cli.command.Context;
import dev.ladle.hive.MetastoreSite;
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

  public MetastoreSite site(Context context) {
    return MetastoreSite.find(context.environment(), uris);
  }
}

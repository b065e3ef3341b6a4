package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.hadoop.Configurable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** A table in AWS Glue's Data Catalog. */
public final class GlueCatalog extends ServedCatalog {
  private record Login(Map<String, String> properties, Storage storage) {}

  private static final Map<Login, Catalog> CLIENTS = new ConcurrentHashMap<>();

  public GlueCatalog(Request request) {
    super(request);
    if (Boolean.parseBoolean(request.properties().get("glue.lakeformation-enabled"))) {
      throw new UsageException(
          "Ladle takes no credentials from Lake Formation. Remove glue.lakeformation-enabled from"
              + " --iceberg-properties, and let this login write to the bucket.");
    }
  }

  @Override
  Catalog client() {
    return CLIENTS.computeIfAbsent(
        new Login(request.properties(), request.storage()),
        login -> {
          Map<String, String> settings = new HashMap<>(login.properties);
          settings.put("io-impl", MetadataFiles.class.getName());
          settings.put("http-client.type", "urlconnection");
          org.apache.iceberg.aws.glue.GlueCatalog client =
              new org.apache.iceberg.aws.glue.GlueCatalog();
          client.setConf(new StorageHolder(login.storage));
          client.initialize("ladle", settings);
          return client;
        });
  }

  @Override
  String server() {
    return "AWS Glue";
  }

  /** Glue itself refuses the commit if the table changes after this look at it. */
  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files) {
    call(
        "commit to",
        () -> {
          TableOperations table = operations(client());
          TableMetadata current = table.current();
          if (!current.metadataFileLocation().equals(requireNonNull(base).metadataFileLocation())) {
            throw new CommitFailedException("another engine committed to %s", request);
          }
          table.commit(current, next);
          return true;
        });
  }

  @Override
  public String toString() {
    return request + " in AWS Glue";
  }

  /** Iceberg makes its {@link FileIO} by name, and hands it nothing but such a configuration. */
  private static final class StorageHolder extends Configuration {
    private final Storage storage;

    StorageHolder(Storage storage) {
      super(false);
      this.storage = storage;
    }
  }

  /** Has Glue's client read and write the metadata with the same settings as the data. */
  public static final class MetadataFiles implements FileIO, Configurable<Configuration> {
    private @Nullable Storage storage;

    @Override
    public void setConf(Configuration holder) {
      storage = ((StorageHolder) holder).storage;
    }

    private FileIO at(String path) {
      return new LocationFiles(requireNonNull(storage).resolve(path));
    }

    @Override
    public InputFile newInputFile(String path) {
      return at(path).newInputFile(path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
      return at(path).newOutputFile(path);
    }

    @Override
    public void deleteFile(String path) {
      at(path).deleteFile(path);
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }
  }
}

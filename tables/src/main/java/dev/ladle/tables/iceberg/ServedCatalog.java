package dev.ladle.tables.iceberg;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** A table in a catalog that Iceberg's own library talks to. */
public abstract class ServedCatalog implements IcebergCatalog {
  /**
   * What the user says of the table.
   *
   * @param properties for Iceberg's client, which may hold secrets
   * @param name the levels of its namespace, and then its own name
   * @param managed whether the catalog chooses where a new table lies
   * @param access see {@link IcebergCatalog#access}
   */
  public record Request(
      Map<String, String> properties,
      List<String> name,
      boolean managed,
      String access,
      Storage storage) {
    @Override
    public String toString() {
      return String.join(".", name);
    }
  }

  /** The property that names the copy's directory, which the table need not lie in. */
  private static final String DIRECTORY = "ladle.directory";

  private static final Pattern SECRET =
      Pattern.compile("(?i).*(token|credential|secret.*|password|authorization|key)");

  final Request request;
  private @Nullable Location elsewhere;
  private String elsewhereAt = "";

  ServedCatalog(Request request) {
    this.request = request;
  }

  /** It also supports namespaces. */
  abstract Catalog client();

  /** Names the catalog at the start of a sentence. */
  abstract String server();

  /** Returns the place that the catalog has chosen for the table. */
  Location open(String address) {
    return request.storage.resolve(address);
  }

  @Override
  public final String access() {
    return request.access;
  }

  final TableIdentifier id() {
    return TableIdentifier.of(request.name.toArray(String[]::new));
  }

  final TableOperations operations(Catalog client) {
    return ((HasTableOperations) client.loadTable(id())).operations();
  }

  @Override
  public final Optional<TableMetadata> load(FileIO files) {
    return call(
        "describe",
        () -> {
          try {
            return Optional.of(operations(client()).current());
          } catch (NoSuchTableException | NoSuchNamespaceException absent) {
            return Optional.empty();
          }
        });
  }

  @Override
  public final Location locate(Location directory, TableMetadata table) {
    // The lock lies in the directory, and a default name can be that of another warehouse's table.
    String home = table.property(DIRECTORY, table.location());
    if (!request.storage.resolve(home).equals(directory)) {
      throw new LadleException(
          "The table %s is the copy at %s, and not the one at %s. Name that directory, or another"
              + " table with --iceberg-table.",
          this, home, directory);
    }
    if (table.location().replaceFirst("/$", "").equals(home)) {
      return directory;
    }
    if (elsewhere == null || !elsewhereAt.equals(table.location())) {
      elsewhere = open(table.location());
      elsewhereAt = table.location();
    }
    return elsewhere;
  }

  @Override
  public final Optional<TableMetadata> create(TableMetadata empty, FileIO files) {
    String directory = empty.location().replaceFirst("^s3[an]:", "s3:");
    return call(
        "create",
        () -> {
          SupportsNamespaces namespaces = (SupportsNamespaces) client();
          if (!namespaces.namespaceExists(id().namespace())) {
            try {
              namespaces.createNamespace(id().namespace(), new HashMap<>());
            } catch (AlreadyExistsException madeMeanwhile) {
              // Another table of this run has created it.
            }
          }
          Map<String, String> wanted = new HashMap<>(empty.properties());
          wanted.put(TableProperties.FORMAT_VERSION, Integer.toString(empty.formatVersion()));
          wanted.put(DIRECTORY, directory);
          return Optional.of(
              ((HasTableOperations)
                      client()
                          .buildTable(id(), empty.schema())
                          .withLocation(request.managed ? null : directory)
                          .withPartitionSpec(empty.spec())
                          .withSortOrder(empty.sortOrder())
                          .withProperties(wanted)
                          .create())
                  .operations()
                  .current());
        });
  }

  final <T> T call(String verb, Supplier<T> work) {
    try {
      return work.get();
    } catch (CommitFailedException | LadleException e) {
      throw e;
    } catch (RuntimeException e) {
      String reason = Storage.reason(e.getCause() instanceof IOException cause ? cause : e);
      // A server may repeat what it was sent, so the cause is not kept either.
      for (String secret :
          request.properties.entrySet().stream()
              .filter(property -> SECRET.matcher(property.getKey()).matches())
              .flatMap(
                  property ->
                      Stream.of(
                          property.getValue(), property.getValue().replaceFirst(".*?[: ]", "")))
              .filter(value -> !value.isEmpty())
              .toList()) {
        reason = reason.replace(secret, "***");
      }
      throw new LadleException(
          "%s failed to %s the table %s: %s. Check that it runs, and its warehouse and login in"
              + " --iceberg-properties.%s",
          server(),
          verb,
          request,
          reason,
          verb.equals("create") && !request.managed
              ? " If it must choose where its tables lie, add --iceberg-managed."
              : "");
    }
  }
}

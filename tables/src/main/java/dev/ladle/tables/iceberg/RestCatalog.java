package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table in an Iceberg REST catalog.
 *
 * @param properties for Iceberg's client, which may hold secrets
 * @param name the levels of its namespace, and then its own name
 */
public record RestCatalog(String url, Map<String, String> properties, List<String> name)
    implements IcebergCatalog {
  private static final SessionCatalog.SessionContext SESSION =
      SessionCatalog.SessionContext.createEmpty();
  // The tables of a run share a client, and so one login.
  private static final Map<Map<String, String>, RESTSessionCatalog> CLIENTS =
      new ConcurrentHashMap<>();

  private RESTSessionCatalog client(FileIO files) {
    Map<String, String> settings = new HashMap<>(properties);
    settings.put("uri", url);
    settings.put("rest-metrics-reporting-enabled", "false");
    return CLIENTS.computeIfAbsent(
        settings,
        absent -> {
          RESTSessionCatalog client =
              new RESTSessionCatalog(
                  all ->
                      HTTPClient.builder(all)
                          .uri(all.get("uri"))
                          .withHeaders(RESTUtil.configHeaders(all))
                          .build(),
                  (session, all) -> files);
          client.initialize("ladle", settings);
          return client;
        });
  }

  private TableIdentifier id() {
    return TableIdentifier.of(name.toArray(String[]::new));
  }

  private TableOperations operations(FileIO files) {
    return ((HasTableOperations) client(files).loadTable(SESSION, id())).operations();
  }

  @Override
  public Optional<TableMetadata> load(FileIO files) {
    return call(
        "describe",
        () -> {
          try {
            return Optional.of(operations(files).current());
          } catch (NoSuchTableException
              | org.apache.iceberg.exceptions.NoSuchNamespaceException absent) {
            return Optional.empty();
          }
        });
  }

  @Override
  public Optional<TableMetadata> create(TableMetadata empty, FileIO files) {
    return call(
        "create",
        () -> {
          RESTSessionCatalog client = client(files);
          if (!client.namespaceExists(SESSION, id().namespace())) {
            try {
              client.createNamespace(SESSION, id().namespace(), new HashMap<>());
            } catch (org.apache.iceberg.exceptions.AlreadyExistsException madeMeanwhile) {
              // Another table of this run has created it.
            }
          }
          Map<String, String> wanted = new HashMap<>(empty.properties());
          wanted.put(TableProperties.FORMAT_VERSION, Integer.toString(empty.formatVersion()));
          return Optional.of(
              ((HasTableOperations)
                      client
                          .buildTable(SESSION, id(), empty.schema())
                          .withLocation(empty.location().replaceFirst("^s3[an]:", "s3:"))
                          .withPartitionSpec(empty.spec())
                          .withSortOrder(empty.sortOrder())
                          .withProperties(wanted)
                          .create())
                  .operations()
                  .current());
        });
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files) {
    call(
        "commit to",
        () -> {
          operations(files).commit(requireNonNull(base), next);
          return true;
        });
  }

  private <T> T call(String verb, Supplier<T> request) {
    try {
      return request.get();
    } catch (CommitFailedException | LadleException e) {
      throw e;
    } catch (RuntimeException e) {
      String reason = Storage.reason(e.getCause() instanceof IOException cause ? cause : e);
      // A server may repeat what it was sent, so the cause is not kept either.
      for (String secret :
          Stream.of("token", "credential")
              .map(properties::get)
              .filter(Objects::nonNull)
              .flatMap(value -> Stream.of(value, value.replaceFirst(".*?:", "")))
              .filter(value -> !value.isEmpty())
              .toList()) {
        reason = reason.replace(secret, "***");
      }
      throw new LadleException(
          "The catalog at %s failed to %s the table %s: %s. Check that it runs, and its warehouse"
              + " and login in --iceberg-properties.",
          url, verb, String.join(".", name), reason);
    }
  }

  @Override
  public String toString() {
    return String.join(".", name) + " in a REST catalog";
  }
}

package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/** A table in an Iceberg REST catalog. */
public final class RestCatalog extends ServedCatalog {
  private static final String ASKS_FOR_KEYS = "header.X-Iceberg-Access-Delegation";

  // The tables of a run share a client, and so one login.
  private static final Map<Map<String, String>, Catalog> CLIENTS = new ConcurrentHashMap<>();

  private final String url;

  public RestCatalog(String url, Request request) {
    super(request);
    this.url = url;
  }

  @Override
  Catalog client() {
    return client(Map.of());
  }

  private Catalog client(Map<String, String> defaults) {
    Map<String, String> settings = new HashMap<>(defaults);
    settings.putAll(request.properties());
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
                  (session, all) -> new TableAccess(all));
          client.initialize("ladle", settings);
          return client.asCatalog(SessionCatalog.SessionContext.createEmpty());
        });
  }

  @Override
  String server() {
    return "The catalog at " + url;
  }

  /** Only a table that lies outside its copy's directory needs other keys than Ladle's own. */
  @Override
  Location open(String address) {
    TableAccess access = tableAccess();
    return request
        .storage()
        .resolve(
            address,
            access.settings(address),
            access.keys(address).isEmpty()
                ? null
                : () ->
                    tableAccess()
                        .keys(address)
                        .orElseThrow(
                            () ->
                                new LadleException(
                                    "%s no longer hands out credentials for the table %s. Check"
                                        + " this login's rights there.",
                                    server(), request)));
  }

  private TableAccess tableAccess() {
    return call(
        "hand out credentials for",
        () -> (TableAccess) operations(client(Map.of(ASKS_FOR_KEYS, "vended-credentials"))).io());
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next, FileIO files) {
    call(
        "commit to",
        () -> {
          operations(client()).commit(requireNonNull(base), next);
          return true;
        });
  }

  @Override
  public String toString() {
    return request + " in a REST catalog";
  }
}

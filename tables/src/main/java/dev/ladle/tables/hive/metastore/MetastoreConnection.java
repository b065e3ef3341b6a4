package dev.ladle.tables.hive.metastore;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/** One connection to whichever metastore answers. Not for use by several threads. */
final class MetastoreConnection implements AutoCloseable {
  /** A call that is safe to repeat, because a lost answer leaves its outcome unknown. */
  interface Call<T> {
    T on(ThriftHiveMetastore.Client client) throws TException;
  }

  /** Such a call without a result. */
  interface Action {
    void on(ThriftHiveMetastore.Client client) throws TException;
  }

  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(20);

  private final MetastoreSite site;
  private int current;
  private ThriftHiveMetastore.@Nullable Client client;

  MetastoreConnection(MetastoreSite site) {
    this.site = site;
  }

  void run(String purpose, Action action) {
    call(
        purpose,
        connected -> {
          action.on(connected);
          return true;
        });
  }

  /** {@code purpose} completes "The metastore refused to ...". */
  <T> T call(String purpose, Call<T> call) {
    Map<URI, String> failures = new LinkedHashMap<>();
    // An open connection may only have idled out, so its server gets a second chance.
    int attempts = site.uris().size() + (client == null ? 0 : 1);
    while (true) {
      URI uri = site.uris().get(current);
      try {
        if (client == null) {
          client = open(uri);
        }
        return call.on(client);
      } catch (TTransportException | IOException e) {
        close();
        failures.put(uri, uri + " (" + reason(e) + ")");
        current = (current + 1) % site.uris().size();
        if (--attempts == 0) {
          throw new LadleException(
              e,
              "No Hive metastore answered when asked to %s: %s. Check that it runs there, and that"
                  + " hive-site.xml has the cluster's Kerberos settings; then run again.",
              purpose,
              String.join(", ", failures.values()));
        }
      } catch (TException e) {
        throw new LadleException(
            e,
            "The Hive metastore at %s refused to %s: %s. Check this user's rights in Hive and on"
                + " the location, and the metastore's log; then run again.",
            uri,
            purpose,
            reason(e));
      }
    }
  }

  private ThriftHiveMetastore.Client open(URI uri) throws IOException, TException {
    int timeout = (int) Math.min(site.timeout().toMillis(), Integer.MAX_VALUE);
    int handshake =
        (int) Math.min(timeout == 0 ? Long.MAX_VALUE : timeout, HANDSHAKE_TIMEOUT.toMillis());
    TSocket socket =
        new TSocket(new TConfiguration(), uri.getHost(), uri.getPort(), handshake, handshake);
    try {
      socket.open();
      String principal = site.principal();
      ThriftHiveMetastore.Client opened =
          new ThriftHiveMetastore.Client(
              new TBinaryProtocol(
                  principal == null
                      ? socket
                      : KerberosTransport.open(socket, principal, uri.getHost())));
      if (principal == null) {
        // Otherwise the directories that the metastore makes belong to the metastore's own user.
        opened.set_ugi(UserGroupInformation.getCurrentUser().getUserName(), List.of());
      }
      socket.setSocketTimeout(timeout);
      return opened;
    } catch (IOException | TException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  private static String reason(Exception failure) {
    Exception root = failure;
    while (root.getCause() instanceof Exception cause) {
      root = cause;
    }
    return root instanceof UnknownHostException ? "unknown host" : Storage.reason(root);
  }

  @Override
  public void close() {
    if (client != null) {
      client.getInputProtocol().getTransport().close();
      client = null;
    }
  }
}

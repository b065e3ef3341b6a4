package dev.ladle.spark;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Delegation;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Encodes tasks, and notes what in them only some machines can reach. */
final class TaskEncoder {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[?::1]?):\\d+");

  private final Delegation delegation;
  private @Nullable Location localPath;
  private final Set<SourceDatabase> databases = new HashSet<>();
  private final Map<String, Location> objects = new HashMap<>();
  private final IdentityHashMap<Delegation.Grant, Location> grants = new IdentityHashMap<>();

  TaskEncoder(Delegation delegation) {
    this.delegation = delegation;
  }

  byte[] pack(Engine.Task<?> task) throws IOException {
    return Codec.encode(task, this::portable);
  }

  private Object portable(Object value) throws IOException {
    if (value instanceof SourceDatabase pool) {
      databases.add(pool);
      return new SourceReference(pool.login());
    }

    if (value instanceof LocalLocation local && localPath == null) {
      localPath = local;
    }
    if (!(value instanceof Location location)) {
      return value;
    }
    Delegation.Address address = delegation.addressOf(location);
    if (!location.renamesAtomically()) {
      objects.put(address.path(), location);
      grants.put(requireNonNull(address.grant()), location);
    }
    return address;
  }

  /**
   * One bucket may have other credentials for each table, so a result takes those of the place that
   * its task was given.
   */
  Location resolve(Delegation.Address address) throws IOException {
    for (String path = address.path();
        path.contains("/");
        path = path.substring(0, path.lastIndexOf('/'))) {
      Location given = objects.get(path);
      if (given != null) {
        return given.at(address.path());
      }
    }
    return delegation.resolve(address);
  }

  /** True if the tasks carry credentials that have been renewed since. */
  boolean isOutdated() throws IOException {
    for (Map.Entry<Delegation.Grant, Location> sent : grants.entrySet()) {
      if (!sent.getKey().equals(delegation.addressOf(sent.getValue()).grant())) {
        return true;
      }
    }
    return false;
  }

  Set<SourceDatabase> databases() {
    return databases;
  }

  void checkPaths(String master) {
    if (localPath != null && !master.startsWith("local")) {
      throw new UsageException(
          "The executors of %s cannot reach the local path %s. Use hdfs:// or s3:// paths, or leave"
              + " out --engine spark.",
          master, localPath.toString().replaceFirst("/\\.([^/]+)\\.ladle-.*", "/$1"));
    }
  }

  // Another machine's localhost could even be another database, with other rows.
  static void checkReachable(Login database, Messages.Greeting cluster) {
    if (!cluster.master().startsWith("local")
        && !cluster.oneMachine()
        && LOOPBACK.matcher(database.address()).matches()) {
      throw new UsageException(
          "--connect names %s, which on each executor of %s is another machine. Give the database's"
              + " real host name.",
          database.address(), cluster.master());
    }
  }
}

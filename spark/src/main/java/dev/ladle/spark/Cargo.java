package dev.ladle.spark;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Login;
import dev.ladle.run.Engine;
import dev.ladle.run.UsageException;
import dev.ladle.storage.Delegation;
import dev.ladle.storage.LocalLocation;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Encodes tasks, and notes what in them only some machines can reach. */
final class Cargo {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[?::1]?):\\d+");

  private final Delegation delegation;
  private @Nullable Location localPath;
  private final Set<Database> databases = new HashSet<>();

  Cargo(Delegation delegation) {
    this.delegation = delegation;
  }

  byte[] pack(Engine.Task<?> task) throws IOException {
    return Codec.encode(task, this::portable);
  }

  private Object portable(Object value) throws IOException {
    if (value instanceof Database pool) {
      databases.add(pool);
      return new Pool(pool.login());
    }
    if (value instanceof LocalLocation local && localPath == null) {
      localPath = local;
    }
    return value instanceof Location location ? delegation.addressOf(location) : value;
  }

  Set<Database> databases() {
    return databases;
  }

  void checkPaths(String master) {
    if (localPath != null && !master.startsWith("local")) {
      throw new UsageException(
          "The executors of "
              + master
              + " cannot reach the local path "
              + localPath.toString().replaceFirst("/\\.([^/]+)\\.ladle-.*", "/$1")
              + ". Use hdfs:// paths, or leave out --engine spark.");
    }
  }

  // Another machine's localhost could even be another MySQL, with other rows.
  static void checkReachable(Login database, Messages.Greeting cluster) {
    if (!cluster.master().startsWith("local")
        && !cluster.oneMachine()
        && LOOPBACK.matcher(database.address()).matches()) {
      throw new UsageException(
          "--connect names "
              + database.address()
              + ", which on each executor of "
              + cluster.master()
              + " is another machine. Give MySQL's real host name.");
    }
  }
}

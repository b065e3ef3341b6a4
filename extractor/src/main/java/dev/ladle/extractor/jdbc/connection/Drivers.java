package dev.ladle.extractor.jdbc.connection;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.CodeSource;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds a URL's JDBC driver, among Ladle's own jars and those that the user named. */
final class Drivers {
  private Drivers() {}

  // An embedded database can be opened through only one copy of its classes.

  private static final Map<List<String>, ClassLoader> LOADERS = new ConcurrentHashMap<>();
  // PostgreSQL's driver would log a URL that it cannot parse, password and all.

  private static final java.util.logging.Logger POSTGRES_LOG =
      java.util.logging.Logger.getLogger("org.postgresql");

  static {
    POSTGRES_LOG.setLevel(java.util.logging.Level.OFF);
  }

  static ClassLoader loader(DriverLogin login) {
    List<String> jars = login.connector().jars();
    ClassLoader own = Drivers.class.getClassLoader();
    return jars.isEmpty()
        ? own
        : LOADERS.computeIfAbsent(
            jars,
            absent ->
                new URLClassLoader(jars.stream().map(Drivers::urlOf).toArray(URL[]::new), own));
  }

  private static URL urlOf(String jar) {
    try {
      return Path.of(jar).toUri().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** {@code usual} is the class to take if the user named none. */
  static Driver find(DriverLogin login, @Nullable String usual) {
    String name = usual != null ? usual : login.connector().driver();
    try {
      Iterable<Driver> candidates =
          name == null
              ? ServiceLoader.load(Driver.class, loader(login))
              : List.of(
                  Class.forName(name, true, loader(login))
                      .asSubclass(Driver.class)
                      .getConstructor()
                      .newInstance());
      for (Driver driver : candidates) {
        if (driver.acceptsURL(login.url())) {
          return driver;
        }
      }
    } catch (ClassNotFoundException e) {
      throw missing(login, "Cannot find the driver " + name + ".");
    } catch (ReflectiveOperationException
        | ClassCastException
        | ServiceConfigurationError
        | LinkageError
        | SQLException e) {
      throw missing(login, "Cannot load the JDBC driver (" + login.redact(e.toString()) + ").");
    }
    if (name != null) {
      throw new UsageException(
          "The driver %s does not take the URL in --connect. Check how its maker writes one, and"
              + " give the password with --password-file.",
          name);
    }
    throw missing(login, "No JDBC driver takes this jdbc:" + login.scheme() + ": URL.");
  }

  private static LadleException missing(DriverLogin login, String problem) {
    CodeSource source = Drivers.class.getProtectionDomain().getCodeSource();
    String lib =
        source == null
            ? "Ladle's lib directory"
            : new File(URI.create(source.getLocation().toString()).getPath()).getParent();
    return new LadleException(
            "%s Put %s's driver, %s, into %s, or name it with -libjars. An older one also needs its"
                + " class in --driver.",
            problem, login.product(), Products.of(login.scheme()).jar(), lib)
        .as(Problem.NO_DRIVER);
  }
}

package dev.ladle.common.storage;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Turns the paths that users type into locations, as Hadoop's own tools would. */
public final class Storage {
  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*:/.*");
  private static final Pattern LOCAL_SCHEME = Pattern.compile("^file:(//)?(?=/)");

  private final List<Path> siteFiles = new ArrayList<>();
  private final Map<String, String> settings;
  private @Nullable Configuration configuration;
  private Map<String, Location> roots = Map.of();
  private final Map<String, S3Bucket> buckets = new ConcurrentHashMap<>();

  /** Reads the site files that {@code HADOOP_CONF_DIR}, or else {@code HADOOP_HOME}, points to. */
  public Storage(Map<String, String> environment) {
    this(environment, List.of(), Map.of());
  }

  /** The further files override the site's, and the settings override both. */
  public Storage(
      Map<String, String> environment, List<Path> furtherFiles, Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
    // Java ignores this variable, although kinit and Hadoop's scripts use it.
    Optional.ofNullable(environment.get("KRB5_CONFIG"))
        .filter(file -> Files.isRegularFile(Path.of(file)))
        .ifPresent(file -> System.getProperties().putIfAbsent("java.security.krb5.conf", file));
    String named = environment.getOrDefault("HADOOP_CONF_DIR", "");
    String home = environment.getOrDefault("HADOOP_HOME", "");
    if (!named.isEmpty() && !Files.isDirectory(Path.of(named))) {
      throw new LadleException(
          "HADOOP_CONF_DIR names "
              + named
              + ", which is not a directory. Correct it, or unset it to use local paths.");
    }
    if (!named.isEmpty() || !home.isEmpty()) {
      Path directory = named.isEmpty() ? Path.of(home, "etc", "hadoop") : Path.of(named);
      Stream.of("core-site.xml", "hdfs-site.xml")
          .map(directory::resolve)
          .filter(Files::exists)
          .forEach(siteFiles::add);
    }
    for (Path file : furtherFiles) {
      if (!Files.isRegularFile(file)) {
        throw new LadleException(
            "-conf names " + file + ", which is not a local file. Check the path.");
      }
      siteFiles.add(file.toAbsolutePath());
    }
  }

  /** Adds file systems that are given by their roots, under their schemes. */
  public Storage mounting(Map<String, Location> others) {
    roots = others;
    return this;
  }

  public Location resolve(String address) {
    if (address.isEmpty()) {
      throw new UsageException("A path is empty. Check the variable that should have supplied it.");
    }
    Location root = roots.get(address.substring(0, Math.max(0, address.indexOf(':'))));
    if (root != null) {
      try {
        return root.at(address);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    Matcher local = LOCAL_SCHEME.matcher(address);
    if (local.find()) {
      return new LocalLocation(Path.of(address.substring(local.end())));
    }
    boolean bare = !SCHEME.matcher(address).matches();
    if (siteFiles.isEmpty() && settings.isEmpty() && bare) {
      return new LocalLocation(Path.of(address));
    }
    try {
      String full = bare ? onDefaultBucket(address) : address;
      if (isS3(full)) {
        return S3Location.of(full, this::bucket);
      }
      Location location = HadoopLocation.resolve(address, configuration());
      HadoopSite.checkLogin(location);
      return location;
    } catch (IOException | IllegalArgumentException e) {
      throw new LadleException(
          e,
          "Cannot use the path %s: %s. Check it, and that HADOOP_CONF_DIR holds the cluster's site"
              + " files.",
          address,
          reason(e));
    }
  }

  private S3Bucket bucket(String name) {
    return buckets.computeIfAbsent(
        name, absent -> new S3Settings(name, this::setting, null).connect());
  }

  /**
   * Returns a location on S3 that is reached as a catalog says.
   *
   * @param overrides Hadoop's settings, without their {@code fs.s3a.}
   * @param keys is asked again before they expire; null for this process's own
   */
  public Location resolve(
      String address, Map<String, String> overrides, @Nullable Supplier<S3Keys> keys) {
    Map<String, S3Bucket> own = new ConcurrentHashMap<>();
    return !isS3(address) || (overrides.isEmpty() && keys == null)
        ? resolve(address)
        : S3Location.of(
            address,
            name ->
                own.computeIfAbsent(
                    name,
                    absent ->
                        new S3Settings(name, this::setting, null)
                            .under(overrides, keys)
                            .connect()));
  }

  /** Logs this process in to Kerberos. Without it, Hadoop uses the ticket that kinit left. */
  public void logIn(Keytab keytab) {
    if (!Files.isRegularFile(keytab.file()) || !Files.isReadable(keytab.file())) {
      throw new LadleException(
          "--keytab "
              + keytab.file()
              + " is not a local file that this user can read. Check the path and its"
              + " permissions.");
    }
    HadoopSite.logIn(keytab, configuration());
  }

  /** Applies the site's security settings, which a client of the metastore needs too. */
  public void loadSite() {
    configuration();
  }

  /** Returns a secret from Hadoop's credential provider. */
  public String credential(String alias) throws IOException {
    char[] secret = configuration().getPasswordFromCredentialProviders(alias);
    if (secret == null) {
      throw new LadleException(
          "No credential provider has the alias "
              + Words.quoted(alias)
              + ". Check it, and -D hadoop.security.credential.provider.path.");
    }
    return new String(secret);
  }

  private synchronized Configuration configuration() {
    if (configuration == null) {
      configuration = HadoopSite.load(siteFiles, settings);
    }
    return configuration;
  }

  /** Fails unless this user could put a directory at the location. It writes nothing. */
  public static void checkWritable(Location target) throws IOException {
    Location above = target.parent();
    while (!above.exists()) {
      above = above.parent();
    }
    if (!above.isDirectory() || !above.isWritable()) {
      throw new LadleException(
          "Cannot write to %s: this user may not create files in %s. Check the path and its"
              + " permissions.",
          target, above);
    }
  }

  public static LadleException unreadable(Location file, IOException cause) {
    return new LadleException(
        cause, "Cannot read %s: %s. If the file is damaged, restore it.", file, reason(cause));
  }

  /** Returns the gist of a file system's failure, without the server's stack trace. */
  public static String reason(Exception failure) {
    String message =
        requireNonNullElse(failure.getMessage(), failure.toString()).lines().findFirst().orElse("");
    if (failure instanceof FileSystemException local && local.getReason() == null) {
      return message + ": " + localReason(local);
    }
    return message.replaceFirst("; For more details see.*", "").replaceFirst("\\.$", "");
  }

  private static String localReason(FileSystemException failure) {
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    return failure instanceof FileAlreadyExistsException
        ? "a file is in the way"
        : failure.getClass().getSimpleName();
  }

  public static LadleException transactional(Location data) {
    return new LadleException(
        "%s belongs to a transactional Hive table, whose rows only Hive can work out. Copy them"
            + " into a plain table with CREATE EXTERNAL TABLE ... AS SELECT, and name that.",
        data);
  }

  /** As in Hadoop, a relative path lies under the user's home. */
  private String onDefaultBucket(String path) {
    String root = configuration().get("fs.defaultFS", "");
    return !isS3(root)
        ? path
        : root
            + (path.startsWith("/") ? "" : "/user/" + System.getProperty("user.name") + "/")
            + path;
  }

  /** Returns one of Hadoop's settings, which a credential provider may hold. */
  private Optional<String> setting(String name) {
    try {
      return (siteFiles.isEmpty()
                  && !settings.containsKey("hadoop.security.credential.provider.path")
              ? Optional.ofNullable(settings.get(name))
              : Optional.ofNullable(configuration().getPassword(name)).map(String::new))
          .map(String::strip)
          .filter(value -> !value.isEmpty());
    } catch (IOException e) {
      throw new LadleException(
          e,
          "Cannot read the setting %s: %s. Check hadoop.security.credential.provider.path.",
          name,
          reason(e));
    }
  }

  static boolean isS3(String address) {
    return address.matches("(?is)s3[an]?://.*");
  }

  static Optional<String> localPath(String address) {
    return Optional.of(LOCAL_SCHEME.matcher(address).replaceFirst(""))
        .filter(path -> path.startsWith("/"));
  }

  static LadleException elsewhere(String address, Location here) {
    return new LadleException(
        "%s lies on another kind of file system than %s, and one table cannot span two. Name a"
            + " directory on that one.",
        address, here);
  }
}

package dev.ladle.tables.hive.metastore;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Where the metastore is and how to speak to it.
 *
 * @param uris tried in order
 * @param principal the metastore's Kerberos principal; null if it does not use Kerberos
 * @param timeout how long one call may take
 */
public record MetastoreSite(List<URI> uris, @Nullable String principal, Duration timeout) {
  private static final String FILE_NAME = "hive-site.xml";
  private static final Pattern ADDRESS =
      Pattern.compile("(?:thrift://)?([\\w.-]+|\\[[\\p{XDigit}:]+])(?::(\\d{1,5}))?/?");
  private static final String DEFAULT_PORT = "9083";

  /** Each of these settings changes the protocol, and Ladle supports only the given value. */
  private static final Map<String, String> SUPPORTED =
      Map.of(
          "use.SSL", "false",
          "thrift.framed.transport.enabled", "false",
          "thrift.compact.protocol.enabled", "false",
          "client.transport.mode", "binary",
          "client.thrift.transport.mode", "binary",
          "client.auth.mode", "kerberos");

  public MetastoreSite {
    uris = List.copyOf(uris);
  }

  /**
   * Reads the first {@code hive-site.xml} in HIVE_CONF_DIR, HIVE_HOME/conf or HADOOP_CONF_DIR.
   *
   * @param givenUris what {@code --hive-metastore} says; it replaces only the file's addresses
   */
  public static MetastoreSite find(Map<String, String> environment, @Nullable String givenUris) {
    Configuration site = new Configuration(false);
    Optional<Path> file = siteFile(environment);
    try {
      file.ifPresent(path -> site.addResource(new org.apache.hadoop.fs.Path(path.toUri())));
      site.size(); // Hadoop parses on first use.
    } catch (RuntimeException e) {
      throw new LadleException(
          e,
          "Cannot read %s: %s. Correct it, or point HIVE_CONF_DIR at another.",
          file.orElseThrow(),
          Storage.reason(e));
    }
    checkProtocol(site);
    String uris =
        givenUris != null
            ? givenUris
            : site.getTrimmed("metastore.thrift.uris", setting(site, "uris"));
    if (givenUris == null && uris.isEmpty()) {
      throw new LadleException(
          file.map(path -> path + " does not set hive.metastore.uris")
                  .orElse(
                      "Found no "
                          + FILE_NAME
                          + " in HIVE_CONF_DIR, HIVE_HOME/conf or HADOOP_CONF_DIR")
              + ". Point HIVE_CONF_DIR at the cluster's site file, or give --hive-metastore"
              + " thrift://HOST:9083.");
    }
    return new MetastoreSite(
        Stream.of(uris.split(",", -1)).map(MetastoreSite::uri).toList(),
        principal(site),
        timeout(site));
  }

  private static Optional<Path> siteFile(Map<String, String> environment) {
    String named = environment.getOrDefault("HIVE_CONF_DIR", "");
    if (!named.isEmpty() && !Files.isDirectory(Path.of(named))) {
      throw new LadleException(
          "HIVE_CONF_DIR names " + named + ", which is not a directory. Correct it, or unset it.");
    }
    String home = environment.getOrDefault("HIVE_HOME", "");
    return Stream.of(
            named,
            home.isEmpty() ? "" : home + "/conf",
            environment.getOrDefault("HADOOP_CONF_DIR", ""))
        .filter(directory -> !directory.isEmpty())
        .map(directory -> Path.of(directory, FILE_NAME))
        .filter(Files::exists)
        .findFirst();
  }

  // Since Hive 3 each setting has a second, shorter name.
  private static String setting(Configuration site, String name) {
    return site.getTrimmed("metastore." + name, site.getTrimmed("hive.metastore." + name, ""));
  }

  private static void checkProtocol(Configuration site) {
    SUPPORTED.forEach(
        (name, supported) -> {
          String value = setting(site, name);
          if (!value.isEmpty() && !value.equalsIgnoreCase(supported)) {
            throw new LadleException(
                "%s sets hive.metastore.%s to %s, but Ladle speaks only plain or Kerberised binary"
                    + " Thrift. Run what `ladle ddl` prints in Beeline instead.",
                FILE_NAME, name, value);
          }
        });
  }

  private static URI uri(String text) {
    Matcher address = ADDRESS.matcher(text.strip());
    int port =
        address.matches()
            ? Integer.parseInt(requireNonNullElse(address.group(2), DEFAULT_PORT))
            : 0;
    String problem =
        Words.quoted(text)
            + " is not a metastore's address. Write thrift://HOST:PORT, with commas between"
            + " several.";
    if (port < 1 || port > 65_535) {
      throw new UsageException(problem);
    }
    try {
      return new URI("thrift", null, address.group(1), port, null, null, null);
    } catch (URISyntaxException e) {
      throw new UsageException(problem);
    }
  }

  private static @Nullable String principal(Configuration site) {
    if (!Boolean.parseBoolean(setting(site, "sasl.enabled"))) {
      return null;
    }
    String principal = setting(site, "client.kerberos.principal");
    principal = principal.isEmpty() ? setting(site, "kerberos.principal") : principal;
    if (!principal.matches("[^/@]+/[^/@]+(@.+)?")) {
      throw new LadleException(
          "%s turns on SASL, but hive.metastore.kerberos.principal is %s. Set it to the metastore's"
              + " principal, such as hive/_HOST@REALM.",
          FILE_NAME, Words.quoted(principal));
    }
    return principal;
  }

  private static Duration timeout(Configuration site) {
    String text = setting(site, "client.socket.timeout");
    Matcher time =
        Pattern.compile("(\\d{1,9})\\s*(|s|sec|seconds?|ms|msec|m|min|minutes?|h|hours?)")
            .matcher(text.isEmpty() ? "600" : text.toLowerCase(Locale.ROOT));
    if (!time.matches()) {
      throw new LadleException(
          "%s sets hive.metastore.client.socket.timeout to %s. Write a time such as 600s.",
          FILE_NAME, Words.quoted(text));
    }
    long amount = Long.parseLong(time.group(1));
    return switch (time.group(2)) {
      case "ms", "msec" -> Duration.ofMillis(amount);
      case "m", "min", "minute", "minutes" -> Duration.ofMinutes(amount);
      case "h", "hour", "hours" -> Duration.ofHours(amount);
      default -> Duration.ofSeconds(amount);
    };
  }
}

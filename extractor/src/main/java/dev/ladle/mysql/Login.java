package dev.ladle.mysql;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import dev.ladle.run.UsageException;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where and as whom to connect. It never prints its password, nor its URL, which may hold one.
 *
 * @param properties further settings of the driver
 */
public record Login(
    String url, @Nullable String user, @Nullable String password, Map<String, String> properties) {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "connectTimeout",
          "20000",
          "socketTimeout",
          "1800000",
          "netTimeoutForStreamingResults",
          "3600",
          "useReadAheadInput",
          "false",
          "useUnbufferedInput",
          "false");

  // A URL copied from another program may set any of these, and each would change or lose values.
  private static final Map<String, String> REQUIRED =
      Map.ofEntries(
          Map.entry("useServerPrepStmts", "true"),
          Map.entry("emulateUnsupportedPstmts", "false"),
          Map.entry("useCursorFetch", "false"),
          Map.entry("processEscapeCodesForPrepStmts", "false"),
          Map.entry("enableEscapeProcessing", "false"),
          Map.entry("characterEncoding", "UTF-8"),
          Map.entry("characterSetResults", "UTF-8"),
          Map.entry("tinyInt1isBit", "false"),
          Map.entry("yearIsDateType", "false"),
          Map.entry("forceConnectionTimeZoneToSession", "false"),
          Map.entry("maxRows", "-1"),
          Map.entry("autoReconnect", "false"),
          Map.entry("allowMultiQueries", "false"),
          Map.entry("allowLoadLocalInfile", "false"),
          Map.entry("allowUrlInLocalInfile", "false"));

  public Login {
    url = url.strip().replaceFirst("^jdbc:mariadb:", "jdbc:mysql:");
    properties = Map.copyOf(properties);
    if (!url.startsWith("jdbc:mysql:")) {
      Matcher other = Pattern.compile("jdbc:(\\w+):").matcher(url);
      throw new UsageException(
          (other.lookingAt()
                  ? "Ladle reads MySQL and MariaDB only, not " + other.group(1) + "."
                  : "--connect is not a JDBC URL.")
              + " Write it as jdbc:mysql://host:3306/database.");
    }
    server(url);
  }

  private static HostInfo server(String url) {
    try {
      return ConnectionUrl.getConnectionUrlInstance(url, new Properties()).getMainHost();
    } catch (RuntimeException e) {
      // The driver's message quotes the URL, password and all.
      throw new UsageException(
          "--connect is malformed. Write it as jdbc:mysql://host:3306/database?name=value, and give"
              + " the password with --password-file.");
    }
  }

  /** The host and port. */
  public String address() {
    return server(url).getHostPortPair();
  }

  /** Whether TINYINT(1) is a boolean in text files, as it is for Sqoop unless the URL says no. */
  public boolean tinyIntIsBoolean() {
    String setting =
        properties.getOrDefault("tinyInt1isBit", server(url).getProperty("tinyInt1isBit"));
    return !"false".equalsIgnoreCase(setting) && !"no".equalsIgnoreCase(setting);
  }

  Properties driverProperties() {
    Properties all = new Properties();
    all.putAll(DEFAULTS);
    all.keySet().removeAll(server(url).getHostProperties().keySet());
    all.putAll(properties);
    all.putAll(REQUIRED);
    if (user != null) {
      all.put("user", user);
    }
    if (password != null) {
      all.put("password", password);
    }
    return all;
  }

  /** The server's or the driver's words, without any password that they repeat. */
  String redact(String message) {
    String clean = message.replace(url, "jdbc:mysql://" + address());
    for (String secret :
        Arrays.asList(password, properties.get("password"), server(url).getPassword())) {
      if (secret != null && !secret.isEmpty()) {
        clean = clean.replaceAll("(?<!\\w)" + Pattern.quote(secret) + "(?!\\w)", "***");
      }
    }
    return clean;
  }

  @Override
  public String toString() {
    return address();
  }
}

package dev.ladle.extractor.mysql.connection;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.HostsListView;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.jdbc.connection.DriverLogin;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where and as whom to connect. It never prints its password, nor its URL, which may hold one.
 *
 * @param properties further settings of the driver
 */
public record MySqlLogin(
    String url, @Nullable String user, @Nullable String password, Map<String, String> properties)
    implements DriverLogin {
  private static final long CONNECT_MILLIS = 20_000;
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "connectTimeout",
          Long.toString(CONNECT_MILLIS),
          "socketTimeout",
          "1800000",
          "netTimeoutForStreamingResults",
          "0",
          "rewriteBatchedStatements",
          "true",
          "useReadAheadInput",
          "false",
          "useUnbufferedInput",
          "false");

  // A URL copied from another program may set any of these, and each would change or lose values.
  private static final Map<String, String> REQUIRED =
      Map.ofEntries(
          Map.entry("useServerPrepStmts", "false"),
          Map.entry("useAffectedRows", "false"),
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
          Map.entry("autoReconnectForPools", "false"),
          Map.entry("cachePrepStmts", "false"),
          Map.entry("padCharsWithSpace", "false"),
          Map.entry("transformedBitIsBoolean", "false"),
          Map.entry("useOldAliasMetadataBehavior", "false"),
          Map.entry("customCharsetMapping", ""),
          Map.entry("allowLoadLocalInfile", "false"),
          // With this, the driver tells the server that it can send data, and refuses every file's
          // name.
          Map.entry("allowLoadLocalInfileInPath", ""),
          Map.entry("allowUrlInLocalInfile", "false"));

  public MySqlLogin {
    url = url.strip().replaceFirst("^jdbc:mariadb:", "jdbc:mysql:");
    properties = Map.copyOf(properties);
    if (!url.startsWith("jdbc:mysql:")) {
      throw new UsageException(
          "--connect is not a JDBC URL. Write it as jdbc:mysql://host:3306/database.");
    }
    // A password that the driver takes for something else would be quoted in its errors.
    String rest = withoutPassword(url);
    if (rest.matches("(?is).*password\\s*=.*|[^?]*//[^?]*[/#:][^?,]*@.*")) {
      throw malformed();
    }
    server(url);
  }

  private static HostInfo server(String url) {
    try {
      return ConnectionUrl.getConnectionUrlInstance(url, new Properties()).getMainHost();
    } catch (RuntimeException e) {
      // The driver's message quotes the URL, password and all.
      throw malformed();
    }
  }

  private static UsageException malformed() {
    return new UsageException(
        "--connect is malformed. Write it as jdbc:mysql://host:3306/database?name=value&name=value,"
            + " and give the password with --password-file.");
  }

  @Override
  public String urlWithoutPassword() {
    return withoutPassword(url);
  }

  private static String withoutPassword(String url) {
    String secret = "(?i)[\\w.]*password\\d?\\s*=";
    String[] parts = url.split("\\?", 2);
    String hosts =
        parts[0]
            .replaceAll("(?<=//|,|\\[)([^:@/,()\\[]*):[^@/,]*@", "$1@")
            .replaceAll(
                "\\(\\s*"
                    + secret
                    + "[^,)]*\\)|,\\s*"
                    + secret
                    + "[^,)]*|(?<=\\()\\s*"
                    + secret
                    + "[^,)]*,",
                "");
    String settings =
        parts.length == 1
            ? ""
            : Stream.of(parts[1].split("&"))
                .filter(setting -> !setting.matches("\\s*" + secret + ".*"))
                .collect(Collectors.joining("&"));
    return settings.isEmpty() ? hosts : hosts + "?" + settings;
  }

  /**
   * Returns a login for each host that the URL names, in its order. A run keeps to one of them,
   * because its watermark, its reads and its KILL QUERY must all meet the same server.
   */
  List<MySqlLogin> hosts() {
    ConnectionUrl parsed = ConnectionUrl.getConnectionUrlInstance(url, givenProperties());
    // A host's own settings in brackets would override the required ones.
    if (parsed.getType() == ConnectionUrl.Type.SINGLE_CONNECTION
        && !url.matches("(?s)[^?]*\\(.*")) {
      return List.of(this);
    }
    return parsed.getHostsList(HostsListView.ALL).stream().map(MySqlLogin::ofHost).toList();
  }

  private static MySqlLogin ofHost(HostInfo host) {
    Map<String, String> settings = new HashMap<>(host.getHostProperties());
    settings.keySet().removeAll(Set.of("host", "port", "type", "dnsSrv", "user", "password"));
    String name =
        host.getHost().matches("[^\\[]*:.*") ? "[" + host.getHost() + "]" : host.getHost();
    return new MySqlLogin(
        "jdbc:mysql://" + name + ":" + host.getPort() + "/",
        host.getUser(),
        host.getPassword(),
        settings);
  }

  @Override
  public String address() {
    return server(url).getHostPortPair();
  }

  @Override
  public boolean tinyIntIsBoolean() {
    String setting = setting("tinyInt1isBit");
    return !"false".equalsIgnoreCase(setting) && !"no".equalsIgnoreCase(setting);
  }

  @Override
  public Optional<String> database() {
    return Optional.ofNullable(server(url).getDatabase()).filter(name -> !name.isEmpty());
  }

  @Override
  public Optional<ZoneId> declaredZone() {
    try {
      // A plus sign that was not escaped in the URL arrives as a space.

      return Stream.of("connectionTimeZone", "serverTimezone")
          .map(this::setting)
          .filter(Objects::nonNull)
          .findFirst()
          .map(
              name ->
                  ZoneId.of(
                          name.replace(' ', '+').replaceFirst("(?<=[-+])(\\d)(?!\\d)", "0$1"),
                          ZoneId.SHORT_IDS)
                      .normalized());
    } catch (DateTimeException suchAsLocalOrServer) {
      return Optional.empty();
    }
  }

  /** Returns the driver's {@code connectTimeout}, if that is usable. */
  @Override
  public long connectMillis() {
    String setting = requireNonNullElse(setting("connectTimeout"), "");
    return setting.matches("[1-9]\\d{0,8}")
        ? Math.max(250, Long.parseLong(setting))
        : CONNECT_MILLIS;
  }

  private @Nullable String setting(String name) {
    return properties.getOrDefault(name, server(url).getProperty(name));
  }

  @Override
  public String scheme() {
    return "mysql";
  }

  @Override
  public Properties driverProperties(Map<String, String> defaults) {
    Properties all = new Properties();
    all.putAll(defaults);
    all.putAll(DEFAULTS);
    all.keySet().removeAll(server(url).getHostProperties().keySet());
    all.putAll(givenProperties());
    all.putAll(REQUIRED);
    // The driver writes statements in the collation's character set, whatever characterEncoding
    // says.
    if (!requireNonNullElse(setting("connectionCollation"), "utf8mb4").matches("(?i)utf8mb4.*")) {
      all.put("connectionCollation", "utf8mb4_general_ci");
    }
    if (Stream.of("socketTimeout", "socketFactory", "socksProxyHost", "protocol")
        .map(this::setting)
        .allMatch(Objects::isNull)) {
      all.put("socketFactory", WatchedSocketFactory.class.getName());
    }
    return all;
  }

  private Properties givenProperties() {
    Properties all = new Properties();
    all.putAll(properties);
    if (user != null) {
      all.put("user", user);
    }
    if (password != null) {
      all.put("password", password);
    }
    return all;
  }

  @Override
  public String redact(String message) {
    String clean = message.replace(url, "jdbc:mysql://" + address());
    for (String secret :
        Arrays.asList(password, properties.get("password"), server(url).getPassword())) {
      clean = secret == null ? clean : DriverLogin.hide(secret, clean);
    }
    return clean;
  }

  @Override
  public String toString() {
    return address();
  }

  @Override
  public String product() {
    return "MySQL";
  }
}

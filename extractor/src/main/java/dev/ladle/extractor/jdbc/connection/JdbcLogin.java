package dev.ladle.extractor.jdbc.connection;

import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.source.Connector;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where and as whom to connect. It never prints its password, nor its URL, which may hold one. */
public record JdbcLogin(
    String url,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> properties,
    Connector connector)
    implements DriverLogin {
  private static final Pattern SCHEME = Pattern.compile("jdbc:([\\w-]+):.*", Pattern.DOTALL);
  // Each finds a secret as its one group, and matches all that must go with it.

  private static final List<Pattern> SECRETS =
      Stream.of(
              "(?i)(?<=[?&;:,/(])\\s*[\\w.]*(?:password|passwd|pwd|secret|token)\\d?\\s*=\\s*(\\{(?:[^}]|}})*}|[^&;]*)[&;]?",
              "(?<=//[^/:@?;]{0,128}):([^/;?]*)(?=@)",
              "(?i)(?<=^jdbc:oracle:\\w{3,4}:[^/@]{0,128})/(.*)(?=@)")
          .map(Pattern::compile)
          .toList();
  private static final Pattern HOST =
      Pattern.compile(
          "(?:(?:@|//)(?:[^/@;?]*@)?(?://)?|(?i:HOST\\s*=\\s*))([\\w.\\-\\\\]+|\\[[^]]*])(?::(\\d+))?");
  private static final Pattern DATABASE =
      Pattern.compile("(?i)(?:[;?&]database(?:Name)?|SERVICE_NAME\\s*)=\\s*([^;&)]+)");

  public JdbcLogin {
    url = url.strip();
    properties = Map.copyOf(properties);
    if (!SCHEME.matcher(url).matches()) {
      throw new UsageException(
          "--connect is not a JDBC URL. Write it as jdbc:mysql://host:3306/database or"
              + " jdbc:postgresql://host:5432/database.");
    }
  }

  @Override
  public String scheme() {
    return SCHEME.matcher(url).replaceFirst("$1");
  }

  @Override
  public String product() {
    return Products.of(scheme()).name();
  }

  /** A database without a server is known by its URL. */
  @Override
  public String address() {
    Matcher host = HOST.matcher(urlWithoutPassword());
    if (!host.find()) {
      return urlWithoutPassword().replaceFirst("[;?].*", "");
    }
    return host.group(1)
        + (host.group(2) != null
            ? ":" + host.group(2)
            : scheme().equals("postgresql") ? ":5432" : "");
  }

  @Override
  public String urlWithoutPassword() {
    String clean = url;
    for (Pattern secret : SECRETS) {
      clean = secret.matcher(clean).replaceAll("");
    }
    return clean.equals(url) ? url : clean.replaceFirst("[?&]$", "");
  }

  @Override
  public boolean tinyIntIsBoolean() {
    return false;
  }

  @Override
  public Optional<String> database() {
    String clean = urlWithoutPassword();
    Matcher named = DATABASE.matcher(clean);
    return Optional.of(
            named.find()
                ? named.group(1)
                : clean
                    .replaceFirst("(?s)[;?].*", "")
                    .replaceFirst("//[^/]*", "")
                    .replaceFirst(".*[/:\\\\]", ""))
        .filter(name -> name.matches("[^()]+"));
  }

  public JdbcLogin withUrl(String other) {
    return new JdbcLogin(other, user, password, properties, connector);
  }

  @Override
  public Properties driverProperties(Map<String, String> defaults) {
    Properties all = new Properties();
    all.putAll(defaults);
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
    String clean = message.replace(url, urlWithoutPassword());
    List<String> secrets =
        Stream.concat(
                Stream.of(password, properties.get("password")).filter(Objects::nonNull),
                SECRETS.stream()
                    .flatMap(secret -> secret.matcher(url).results().map(found -> found.group(1))))
            .toList();
    for (String secret : secrets) {
      clean = DriverLogin.hide(secret, clean);
    }
    return clean;
  }

  @Override
  public String toString() {
    return address();
  }
}

package dev.ladle.extractor.jdbc.connection;

import dev.ladle.extractor.source.Connector;
import dev.ladle.extractor.source.Login;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** A login as a JDBC driver takes it. */
public interface DriverLogin extends Login {
  String url();

  /** Returns what follows {@code jdbc:}, such as {@code oracle}. */
  String scheme();

  /** Returns {@code defaults} under the settings that the user gave. */
  Properties driverProperties(Map<String, String> defaults);

  /** Returns the server's or the driver's words, without any password that they repeat. */
  String redact(String message);

  default Connector connector() {
    return Connector.NONE;
  }

  /** Returns how long to try for a connection. */
  default long connectMillis() {
    return 20_000;
  }

  /** Hides a password wherever it stands as a word. */
  static String hide(String password, String message) {
    return password.isEmpty()
        ? message
        : message.replaceAll("(?<!\\w)" + Pattern.quote(password) + "(?!\\w)", "***");
  }
}

package dev.ladle.extractor.source;

import java.time.ZoneId;
import java.util.Optional;

/** Where and as whom to connect. Its {@code toString} never shows a password. */
public interface Login {
  /** Returns the host and port. Of several hosts, it returns the first. */
  String address();

  /** Returns the URL in a form that is safe to save. */
  String urlWithoutPassword();

  /** True if text files show TINYINT(1) as a boolean, as Sqoop does unless the URL forbids it. */
  boolean tinyIntIsBoolean();

  /** Returns the database that the URL names. */
  Optional<String> database();

  /** Returns the zone that the URL says the server is in. */
  default Optional<ZoneId> declaredZone() {
    return Optional.empty();
  }

  /** Returns the database's name for messages, such as PostgreSQL. */
  String product();
}

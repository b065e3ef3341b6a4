package dev.ladle.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;

/** The benchmark's SQL scripts and poms. */
final class Resources {
  private Resources() {}

  static String text(String name) throws IOException {
    try (InputStream in = requireNonNull(Resources.class.getResourceAsStream("/bench/" + name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}

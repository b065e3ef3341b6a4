package dev.ladle.cli.options;

import static java.util.stream.Collectors.toMap;

import dev.ladle.cli.sqoop.SmallText;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** Reads a local file of KEY=VALUE lines. No error quotes it, since it may hold secrets. */
final class PropertiesFile {
  private static final int MAX_BYTES = 1 << 20;

  private PropertiesFile() {}

  static Map<String, String> read(Path file, String option) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(SmallText.read(Files.newInputStream(file), MAX_BYTES)));
    } catch (IOException | IllegalArgumentException e) {
      throw new LadleException(
          e,
          "Cannot read %s: %s. It must be a local properties file in UTF-8.",
          option,
          Storage.reason(e));
    }
    return properties.stringPropertyNames().stream()
        .collect(toMap(name -> name, name -> properties.getProperty(name).strip()));
  }
}

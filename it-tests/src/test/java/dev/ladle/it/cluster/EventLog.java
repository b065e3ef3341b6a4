package dev.ladle.it.cluster;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Spark's own record of an application. */
record EventLog(Path directory) {
  List<String> options() throws IOException {
    return SparkHome.conf(
        "spark.eventLog.enabled=true",
        "spark.eventLog.dir=" + Files.createDirectories(directory).toUri(),
        "spark.eventLog.compress=false",
        "spark.eventLog.rolling.enabled=false");
  }

  String text() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return Files.readString(
          files.filter(file -> !file.toString().endsWith(".crc")).findFirst().orElseThrow());
    }
  }

  /** The executors that were given a task. */
  Set<String> executors() throws IOException {
    return text()
        .lines()
        .filter(line -> line.contains("SparkListenerTaskStart"))
        .map(
            line ->
                JsonParser.parseString(line)
                    .getAsJsonObject()
                    .getAsJsonObject("Task Info")
                    .get("Executor ID")
                    .getAsString())
        .collect(Collectors.toSet());
  }
}

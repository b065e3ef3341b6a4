package dev.ladle.testkit.servers;

import java.util.List;
import java.util.stream.Stream;

/** The parts of the JDK into which Spark and Hive reach by reflection. */
public final class OpenedPackages {
  public static final List<String> JAVA_OPTIONS =
      Stream.of(
              "java.lang",
              "java.lang.invoke",
              "java.lang.reflect",
              "java.io",
              "java.net",
              "java.nio",
              "java.util",
              "java.util.concurrent",
              "java.util.concurrent.atomic",
              "sun.nio.ch",
              "sun.nio.cs",
              "sun.security.action",
              "sun.util.calendar")
          .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
          .toList();

  private OpenedPackages() {}
}

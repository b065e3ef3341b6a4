package dev.ladle.it.imports;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What an import left in a directory. */
final class Output {
  private Output() {}

  /** The names that Hive and Spark would read. */
  static List<String> names(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> !name.matches("[._].*"))
          .sorted()
          .toList();
    }
  }

  static List<String> lines(Path directory) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name : names(directory)) {
      text.append(Files.readString(directory.resolve(name)));
    }
    return text.toString().lines().sorted().toList();
  }

  /** Every file and directory below the root, hidden or not, with its bytes. */
  static Map<String, String> tree(Path root) throws IOException {
    Map<String, String> tree = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        tree.put(
            root.relativize(path).toString(),
            Files.isDirectory(path) ? "" : Files.readString(path, StandardCharsets.ISO_8859_1));
      }
    }
    return tree;
  }

  /** Splits a command line at spaces; a tilde stands for a space inside one word. */
  static List<String> words(String line) {
    return Stream.of(line.split(" ", -1))
        .filter(word -> !word.isEmpty())
        .map(word -> word.replace('~', ' '))
        .toList();
  }
}

package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What Sqoop was recorded to write, and what it should have written. See cases/README.md. */
class SqoopCasesIT {
  private static final Path CASES = Ladle.HOME.resolve("it-tests/src/test/resources/cases");

  @TempDir Path directory;

  static List<String> cases() throws IOException {
    try (Stream<Path> recorded = Files.list(CASES.resolve("sqoop"));
        Stream<Path> fixed = Files.list(CASES.resolve("sqoop-fixed"))) {
      return Stream.concat(recorded, fixed)
          .map(folder -> CASES.relativize(folder).toString())
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void givesTheExpectedResult(String name) throws Exception {
    Path folder = CASES.resolve(name);
    if (Files.exists(folder.resolve("files"))) {
      PathUtils.copyDirectory(folder.resolve("files"), directory);
    }
    List<String> arguments = new ArrayList<>(Files.readAllLines(folder.resolve("args")));
    arguments.replaceAll(argument -> argument.replace("{dir}", directory.toString()));
    if (arguments.get(0).equals("import")) {
      TestDatabase database =
          TestDatabase.create().execute(Files.readString(folder.resolve("setup.sql")));
      arguments.addAll(
          List.of(
              "--connect",
              database.url() + optional(folder, "connect-params").map("?"::concat).orElse(""),
              "--username",
              "root"));
    }
    Map<String, String> before = Output.tree(directory);

    Optional<String> zone = optional(folder, "tz");
    Ladle.Run run =
        zone.isPresent()
            ? Ladle.start(Map.of("TZ", zone.get()), arguments).finish()
            : Ladle.run(arguments);

    Optional<String> refusal = optional(folder, "refused");
    if (refusal.isPresent()) {
      run.refused(refusal.get().lines().toArray(String[]::new));
      assertThat(Output.tree(directory)).isEqualTo(before);
    } else {
      run.succeeded();
      assertThat(sortedLines(written(target(arguments))))
          .isEqualTo(sortedLines(Files.readString(folder.resolve("expected.txt"))));
    }
  }

  private static Optional<String> optional(Path folder, String file) throws IOException {
    return Files.exists(folder.resolve(file))
        ? Optional.of(Files.readString(folder.resolve(file)).strip())
        : Optional.empty();
  }

  private static Path target(List<String> arguments) {
    return arguments.contains("--target-dir")
        ? Path.of(arguments.get(arguments.indexOf("--target-dir") + 1))
        : Path.of(
            arguments.get(arguments.indexOf("--warehouse-dir") + 1),
            arguments.get(arguments.indexOf("--table") + 1));
  }

  private static String written(Path target) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String name : Files.exists(target) ? Output.names(target) : List.<String>of()) {
      assertThat(name).matches("part-[mr]-\\d{5}");
      text.append(Files.readString(target.resolve(name)));
    }
    return text.toString();
  }

  // Split at LF alone and with nothing trimmed, so that every byte counts.
  private static List<String> sortedLines(String text) {
    return Stream.of(text.split("\n", -1)).sorted().toList();
  }
}

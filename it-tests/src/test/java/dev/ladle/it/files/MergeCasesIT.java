package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The worked cases in {@code cases/merge}, as they are and with their files turned into Parquet.
 */
class MergeCasesIT {
  private static final Path CASES = Ladle.HOME.resolve("it-tests/src/test/resources/cases/merge");

  @TempDir Path directory;

  static List<String> cases() throws IOException {
    return list(CASES).stream().map(folder -> folder.getFileName().toString()).toList();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void onText(String name) throws IOException {
    Path folder = CASES.resolve(name);
    PathUtils.copyDirectory(folder.resolve("files"), directory);
    if (succeeds(folder, arguments(folder))) {
      List<String> lines = new ArrayList<>();
      for (Path file : list(directory.resolve("out"))) {
        if (file.getFileName().toString().startsWith("part-")) {
          lines.addAll(Files.readAllLines(file));
        }
      }
      assertThat(lines)
          .containsExactlyInAnyOrderElementsOf(Files.readAllLines(folder.resolve("expected.txt")));
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void onParquet(String name) throws IOException, SQLException {
    Path folder = CASES.resolve(name);
    List<String> arguments = arguments(folder);
    int option = arguments.indexOf("--schema");
    String columns = arguments.get(option + 1);
    arguments.subList(option, option + 2).clear();
    try (Tables duck = new Tables()) {
      for (Path side : list(folder.resolve("files"))) {
        boolean versions = arguments.contains("--history") && side.endsWith("old");
        duck.execute(
            "CREATE OR REPLACE TABLE t ("
                + columns
                + (versions ? ", valid_from date, valid_to date)" : ")"));
        for (Path file : list(side)) {
          duck.execute("COPY t FROM '" + file + "' (FORMAT csv, HEADER false, NULLSTR 'null')");
        }
        duck.write("FROM t", directory.resolve(side.getFileName()));
      }
    }
    if (succeeds(folder, arguments)) {
      assertThat(
              Duck.rows(directory.resolve("out")).stream()
                  .map(row -> row.replace('|', ',').replace("NULL", "null")))
          .containsExactlyInAnyOrderElementsOf(Files.readAllLines(folder.resolve("expected.txt")));
    }
  }

  /** Runs the case, and is false if it was to be refused, and was. */
  private boolean succeeds(Path folder, List<String> arguments) throws IOException {
    Ladle.Run run = Ladle.run(arguments);
    if (Files.exists(folder.resolve("refused"))) {
      run.refused(
          Files.readString(folder.resolve("refused"))
              .replace("{dir}", directory.toString())
              .strip()
              .split("\\s+"));
      assertThat(directory.resolve("out")).doesNotExist();
      return false;
    }
    assertThat(run.succeeded().err()).isEmpty();
    return true;
  }

  private List<String> arguments(Path folder) throws IOException {
    List<String> arguments = new ArrayList<>(Files.readAllLines(folder.resolve("args")));
    arguments.replaceAll(argument -> argument.replace("{dir}", directory.toString()));
    return arguments;
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }
}

package dev.ladle.it.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands in docs/tutorial.md, and compares what they print with what it shows. */
class TutorialIT {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)```(sh|sql)\n(.*?)```\n(?:```text\n(.*?)```)?");

  @Test
  void everyCommandPrintsWhatTheTutorialShows(@TempDir Path directory) throws Exception {
    List<MatchResult> blocks =
        BLOCK.matcher(Files.readString(Ladle.HOME.resolve("docs/tutorial.md"))).results().toList();
    assertThat(blocks).hasSizeGreaterThan(8);
    assertThat(blocks.get(0).group(2)).startsWith("export DB=");
    String url = TestDatabase.create().url() + "?user=root";
    for (MatchResult block : blocks.subList(1, blocks.size())) {
      String printed =
          block.group(1).equals("sh")
              ? shell(block.group(2), url, directory)
              : query(block.group(2), directory);
      assertThat(withoutFigures(printed.replace(directory.toRealPath().toString(), "/data")))
          .as(block.group(2))
          .isEqualTo(withoutFigures(requireNonNullElse(block.group(3), "")));
    }
  }

  private static String shell(String script, String url, Path directory) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("sh", "-ec", script).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(HADOOP|HIVE|LADLE)_.*"));
    builder.environment().putAll(Map.of("DB", url, "LADLE_CACHE", "off"));
    builder
        .environment()
        .merge("PATH", Ladle.HOME.resolve("bin").toString(), (path, bin) -> bin + ":" + path);
    Process process = builder.start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(err).isZero();
    assertThat(err).doesNotContain("Warning");
    return out;
  }

  private static String query(String sql, Path directory) throws SQLException {
    return Duck.query(sql.replace("'warehouse/", "'" + directory + "/warehouse/")).stream()
        .map(row -> row.replace("|", "  ") + "\n")
        .collect(joining());
  }

  private static String withoutFigures(String text) {
    return text.replaceAll("[\\d.]+ (s|k?B)\\b", "N");
  }
}

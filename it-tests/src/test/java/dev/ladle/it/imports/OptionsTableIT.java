package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.Commands;
import dev.ladle.cli.sqoop.ForeignOptions;
import dev.ladle.cli.sqoop.OptionsFile;
import dev.ladle.cli.sqoop.ToolArguments;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the table of options in docs/from-sqoop.md to the real options. */
class OptionsTableIT {
  private static final Pattern CODE = Pattern.compile("`([^`]+)`");

  /** Only the tools that connect to no database ignore these. */
  private static final Set<String> FOR_DRIVERS =
      Set.of("-libjars", "--driver", "--connection-manager");

  /** The options in the rows whose Tools column has one of these words. */
  private static List<String> documented(Collection<String> tools) throws IOException {
    return Files.readAllLines(Ladle.HOME.resolve("docs/from-sqoop.md")).stream()
        .dropWhile(line -> !line.startsWith("| Options |"))
        .takeWhile(line -> line.startsWith("|"))
        .map(line -> line.split("\\|", -1))
        .filter(cells -> Stream.of(cells[2].strip().split(", ", -1)).anyMatch(tools::contains))
        .flatMap(cells -> CODE.matcher(cells[1]).results().map(code -> code.group(1)))
        .toList();
  }

  static Set<String> tools() {
    return ToolArguments.TOOLS;
  }

  @ParameterizedTest
  @MethodSource("tools")
  void listsExactlyTheOptionsOf(String tool) throws IOException {
    Set<String> words = new HashSet<>(Set.of(tool, "all"));
    if (tool.startsWith("import")) {
      words.add("imports");
    }
    if (!Set.of("merge", "job").contains(tool)) {
      words.add("connecting");
    }
    Set<String> real = new HashSet<>(Commands.named(tool).getCommandSpec().optionsMap().keySet());
    real.add(OptionsFile.OPTION);
    real.removeAll(ForeignOptions.unneeded());
    if (words.contains("connecting")) {
      real.addAll(FOR_DRIVERS);
    }

    assertThat(documented(words)).containsExactlyInAnyOrderElementsOf(real);
  }

  @Test
  void listsExactlyTheIgnoredOptions() throws IOException {
    assertThat(documented(Set.of("ignored")))
        .containsExactlyInAnyOrderElementsOf(
            ForeignOptions.unneeded().stream()
                .filter(option -> !FOR_DRIVERS.contains(option))
                .toList());
  }

  @Test
  void whatItCallsRefusedIsRefusedByName() throws IOException {
    assertThat(documented(Set.of("refused")))
        .isNotEmpty()
        .allSatisfy(
            option -> Ladle.run("import", option).exited(2).refused(option + " is not offered"));
  }
}

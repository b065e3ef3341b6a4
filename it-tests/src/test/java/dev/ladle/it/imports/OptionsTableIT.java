package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.sqoop.ForeignOptions;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds what docs/from-sqoop.md says of ignored and refused options to the real ones. */
class OptionsTableIT {
  private static final Pattern CODE = Pattern.compile("`([^`]+)`");

  /** Only the tools that connect to no database ignore these. */
  private static final Set<String> FOR_DRIVERS =
      Set.of("-libjars", "--driver", "--connection-manager");

  private static List<String> documented(String fate) throws IOException {
    return Files.readAllLines(Ladle.HOME.resolve("docs/from-sqoop.md")).stream()
        .filter(line -> line.contains("| " + fate + "."))
        .flatMap(
            line -> CODE.matcher(line.split("\\|", -1)[1]).results().map(code -> code.group(1)))
        .toList();
  }

  @Test
  void listsExactlyTheIgnoredOptions() throws IOException {
    assertThat(documented("Ignored"))
        .containsExactlyInAnyOrderElementsOf(
            ForeignOptions.unneeded().stream()
                .filter(option -> !FOR_DRIVERS.contains(option))
                .toList());
  }

  @Test
  void whatItCallsRefusedIsRefusedByName() throws IOException {
    assertThat(documented("Refused"))
        .isNotEmpty()
        .allSatisfy(
            option -> Ladle.run("import", option).exited(2).misused(option + " is not offered"));
  }
}

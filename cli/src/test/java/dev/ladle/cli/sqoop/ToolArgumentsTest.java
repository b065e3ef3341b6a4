package dev.ladle.cli.sqoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.cli.Commands;
import dev.ladle.common.run.Reporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ToolArgumentsTest {
  private static ToolArguments read(String line) {
    return ToolArguments.read(Commands.named("import"), List.of(line.split(" ", -1)));
  }

  @Test
  void acceptsSqoopsSpellingsOfOneOption() {
    assertThat(
            Stream.of("-m 2", "--m 2", "-m2", "-num-mappers 2", "--num-mappers=\"2\"")
                .map(line -> read(line).words()))
        .containsOnly(List.of("--num-mappers", "2"));
  }

  @Test
  void theFirstOfARepeatedOptionHoldsAndUnneededOnesGo() {
    assertThat(read("--table a --direct --fetch-size 9 --table b").forPicocli(Reporter.NONE))
        .containsExactly("--table", "a");
  }

  @Test
  void anOptionInPlaceOfAValueIsRefused() {
    assertThatThrownBy(() -> read("--where --table t"))
        .hasMessageContaining("--where needs a value");
  }

  @Test
  void aRunsOptionsOverrideThoseOfASavedJob() {
    assertThat(read("--table b").over(read("--table a -m 1")).words())
        .containsExactly("--num-mappers", "1", "--table", "b");
  }
}

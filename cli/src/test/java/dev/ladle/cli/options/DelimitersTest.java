package dev.ladle.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.formats.TextLayout;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DelimitersTest {
  private static TextLayout layout(String fields, String nullString) {
    return new Delimiters(fields, null, null, null, null, nullString, null)
        .over(TextLayout.DEFAULT);
  }

  @Test
  void readsSqoopsEscapes() {
    assertThat(
            Stream.of("\\t", "\\001", "\\0x01", "|")
                .map(typed -> layout(typed, null).fieldTerminator()))
        .containsExactly("\t", "\001", "\001", "|");
    assertThatThrownBy(() -> layout("\\q", null)).hasMessageContaining("unknown escape \\q");
  }

  @Test
  void bothSpellingsOfHivesNullMarkerAgree() {
    assertThat(layout(null, "\\\\N")).isEqualTo(layout(null, "\\N"));
    assertThat(layout(null, "\\N").nullString()).isEqualTo("\\N");
  }
}

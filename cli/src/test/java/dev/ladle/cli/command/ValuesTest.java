package dev.ladle.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
  @ParameterizedTest
  @CsvSource({"0,PT0S", "30s,PT30S", "10 M,PT10M", "26h,PT26H", "2d,PT48H"})
  void readsLengthsOfTime(String typed, Duration expected) {
    assertThat(Values.duration(typed)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"10", "-1m", "1.5h", ""})
  void refusesAnAmbiguousLengthOfTime(String typed) {
    assertThatThrownBy(() -> Values.duration(typed)).hasMessageContaining("such as 30s");
  }

  @Test
  void readsDaysWithOrWithoutDashes() {
    assertThat(Values.day("20240229")).isEqualTo(Values.day(" 2024-02-29")).isEqualTo("2024-02-29");
    assertThatThrownBy(() -> Values.day("2023-02-29")).hasMessageContaining("is not a day");
  }

  @Test
  void namesLoseTheirSpacesAndBackQuotes() {
    assertThat(Values.names("a, `b c`")).containsExactly("a", "b c");
    assertThat(Values.table("`shop`.`order`")).isEqualTo("shop.order");
  }
}

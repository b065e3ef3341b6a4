package dev.ladle.extractor.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SqlTest {
  private static final Sql A = Sql.of("a = ?", 1);
  private static final Sql B = Sql.of("b = ?", "x");

  @Test
  void anOrInsideAnAndKeepsItsMeaning() {
    Sql both = A.or(B).and(A);
    assertThat(both.text()).isEqualTo("(a = ? OR b = ?) AND a = ?");
    assertThat(both.values()).map(Sql.Value::text).containsExactly("1", "x", "1");
  }

  @Test
  void aUsersConditionCannotEscapeItsBrackets() {
    assertThat(Sql.condition("a OR b -- why").and(A).text())
        .isEqualTo("(a OR b -- why\n) AND a = ?");
    assertThat(Sql.condition(" ")).isEqualTo(Sql.TRUE);
  }

  @Test
  void noConditionsSelectEverythingOrNothing() {
    assertThat(Sql.all(List.of())).isEqualTo(Sql.TRUE);
    assertThat(Sql.any(List.of())).isEqualTo(Sql.FALSE);
  }
}

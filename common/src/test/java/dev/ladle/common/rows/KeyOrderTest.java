package dev.ladle.common.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyOrderTest {
  @ParameterizedTest
  @EnumSource
  void agreesWithAStableSortForEveryType(RandomRows.Nulls nulls) {
    RandomRows random = new RandomRows(nulls.name().hashCode());
    for (Column first : RandomRows.EVERY_TYPE.columns()) {
      Schema schema = new Schema(List.of(first, new Column("tie", ColumnType.parse("boolean"))));
      for (int rows : new int[] {0, 1, 2, 64, 1100}) {
        assertSorts(random.batch(schema, rows, nulls, 0));
        assertSorts(random.batch(schema, rows, nulls, 5));
      }
    }
  }

  @Test
  void ordersTextThatDiffersOnlyAfterALongSharedStart() {
    RandomRows random = new RandomRows(1);
    List<String> pieces = List.of("\0", "a", "é", "0123456789");
    for (int round = 0; round < 50; round++) {
      String shared = random.text(pieces, round % 5);
      assertSorts(
          RandomRows.parse(
              Schema.parse("name string"),
              IntStream.range(0, 200)
                  .mapToObj(row -> row % 50 == 0 ? null : shared + random.text(pieces, row % 4))
                  .toArray(String[]::new)));
    }
  }

  private static void assertSorts(Batch keys) {
    int[] expected =
        IntStream.range(0, keys.size())
            .boxed()
            .sorted((a, b) -> keys.compareRows(a, keys, b))
            .mapToInt(Integer::intValue)
            .toArray();
    assertThat(KeyOrder.of(keys)).as("%s", keys.schema()).isEqualTo(expected);
  }
}

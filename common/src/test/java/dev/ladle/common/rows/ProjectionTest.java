package dev.ladle.common.rows;

import static dev.ladle.common.rows.RandomRows.EVERY_TYPE;
import static dev.ladle.common.rows.RandomRows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.RandomRows.Nulls;
import dev.ladle.common.run.LadleException;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProjectionTest {
  @Test
  void anyChangeOfTypeKeepsEveryValueOrIsRefused() {
    RandomRows random = new RandomRows(1);
    for (Column from : EVERY_TYPE.columns()) {
      Batch rows = random.batch(schemaOf(from.type()), 200, Nulls.RARE, 0);
      for (Column to : EVERY_TYPE.columns()) {
        Projection projection = new Projection(rows.schema(), schemaOf(to.type()));
        if (!Projection.widens(from.type(), to.type())) {
          assertThatThrownBy(() -> projection.apply(rows), "%s as %s", from, to)
              .isInstanceOf(LadleException.class);
          continue;
        }
        Vector wide = projection.apply(rows).column(0);
        for (int row = 0; row < rows.size(); row++) {
          assertThat(meaning(wide, row))
              .as("%s as %s", from, to)
              .isEqualTo(
                  wide.type().kind() == ColumnType.Kind.STRING
                      ? ValuePrinter.show(rows.column(0), row)
                      : meaning(rows.column(0), row));
        }
      }
    }
  }

  private static Schema schemaOf(ColumnType type) {
    return new Schema(List.of(new Column("v", type)));
  }

  private static String meaning(Vector vector, int row) {
    String text = ValuePrinter.show(vector, row);
    if (vector.isNull(row)) {
      return text;
    }
    return switch (vector.type().kind()) {
      case BOOLEAN -> Long.toString(vector.value(row));
      case FLOAT -> Double.toString(Float.parseFloat(text));
      case DATE -> text + " 00:00:00.0";
      case DECIMAL -> new BigDecimal(text).stripTrailingZeros().toPlainString();
      default -> text;
    };
  }

  @Test
  void columnsMatchByNameAndMissingOnesAreNull() {
    Schema old = Schema.parse("id int, gone string, price decimal(9,2)");
    Schema union =
        Projection.union(old, Schema.parse("added date, price decimal(5,1), ID bigint"), "new");
    Projection projection = new Projection(old, union);

    assertThat(union).hasToString("id bigint, gone string, price decimal(9,2), added date");
    assertSameRows(
        projection.apply(RandomRows.parse(old, "-1", "a", "2.50")),
        RandomRows.parse(union, "-1", "a", "2.50", null),
        "projected");
    assertThat(List.of(0, 1, 2, 3)).filteredOn(projection::keeps).containsExactly(1, 2);
    assertThatThrownBy(() -> Projection.union(old, Schema.parse("price decimal(9,3)"), "new"))
        .hasMessageContaining("price is decimal(9,3) in new");
  }
}

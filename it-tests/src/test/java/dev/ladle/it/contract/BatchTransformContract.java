package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every {@link BatchTransform} must do. */
abstract class BatchTransformContract {
  private static final Schema INPUT =
      Schema.parse("id int, note string, at bigint, seen timestamp");
  private static final List<String> ROWS =
      List.of("2|a,b|86400000|2024-03-01 12:00:00.0", "1|NULL|NULL|NULL");

  abstract BatchTransform transform(Schema input);

  /** Returns what the two rows become. */
  abstract List<String> expected();

  @Test
  void keepsTheRowsInOrderAndLeavesItsInputAlone() {
    Batch input = Batches.of(INPUT, ROWS);
    BatchTransform transform = transform(INPUT);
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(Batches.show(transform.apply(input))).isEqualTo(expected());
      assertThat(Batches.show(input)).isEqualTo(ROWS);
    }
  }

  @Test
  void givesTheSchemaThatItAnnounces() {
    BatchTransform transform = transform(INPUT);
    Batch empty = transform.apply(new Batch(INPUT));
    assertThat(empty.isEmpty()).isTrue();
    assertThat(empty.schema()).isEqualTo(transform.schema(INPUT));
  }
}

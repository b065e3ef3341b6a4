package dev.ladle.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CodecTest {
  private record Nested(
      Schema schema, List<Batch> bounds, @Nullable String absent, LocalDate day, long count) {}

  @Test
  void recordsViewsAndBatchesComeBackAlike() throws IOException {
    Schema schema = Schema.parse("id int");
    Batch batch = new Batch(schema);
    batch.column(0).add(7);
    batch.column(0).addNull();
    List<Batch> view = List.of(batch, batch, new Batch(schema)).subList(0, 2);

    Nested copy =
        (Nested)
            Codec.decode(
                Codec.encode(new Nested(schema, view, null, LocalDate.EPOCH, 3), value -> value),
                value -> value);

    assertThat(copy).isEqualTo(new Nested(schema, copy.bounds, null, LocalDate.EPOCH, 3));
    assertThat(copy.bounds)
        .hasSize(2)
        .allMatch(
            rows -> rows.size() == 2 && rows.sameRow(0, batch, 0) && rows.sameRow(1, batch, 1));
  }

  @Test
  void namesWhatCannotTravel() {
    assertThatThrownBy(() -> Codec.encode(List.of(Optional.empty()), value -> value))
        .hasMessageContaining("java.util.Optional");
  }
}

package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.rows.Schema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LengthCheckIT extends BatchTransformContract {

  @Override
  BatchTransform transform(Schema input) {
    return new LengthCheck(Map.of("note", 3L));
  }

  @Override
  List<String> expected() {
    return List.of("2|a,b|86400000|2024-03-01 12:00:00.0", "1|NULL|NULL|NULL");
  }

  @Test
  void countsCharactersAndNotBytes() {
    Batch rows = Batches.of(Schema.parse("note string"), List.of("😀😀"));
    assertThat(new LengthCheck(Map.of("NOTE", 2L)).apply(rows)).isSameAs(rows);
    assertThatThrownBy(() -> new LengthCheck(Map.of("note", 1L)).apply(rows))
        .hasMessageContaining("2 characters");
  }
}

package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.Masker;
import dev.ladle.common.rows.Schema;
import java.util.List;
import java.util.Map;

class MaskerIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new Masker(Map.of("note", new Mask(null), "at", new Mask(null)));
  }

  @Override
  List<String> expected() {
    return List.of("2|****|****0000|2024-03-01 12:00:00.0", "1|NULL|NULL|NULL");
  }
}

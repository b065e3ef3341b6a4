package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Renamer;
import dev.ladle.common.rows.Schema;
import java.util.List;
import java.util.Map;

class RenamerIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new Renamer(Map.of("note", "remark"));
  }

  @Override
  List<String> expected() {
    return List.of("2|a,b|86400000|2024-03-01 12:00:00.0", "1|NULL|NULL|NULL");
  }
}

package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Identity;
import dev.ladle.common.rows.Schema;
import java.util.List;

class IdentityIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new Identity();
  }

  @Override
  List<String> expected() {
    return List.of("2|a,b|86400000|2024-03-01 12:00:00.0", "1|NULL|NULL|NULL");
  }
}

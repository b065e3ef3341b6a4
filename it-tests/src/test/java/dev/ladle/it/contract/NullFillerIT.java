package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.NullFiller;
import dev.ladle.common.rows.Schema;
import java.util.List;

class NullFillerIT extends BatchTransformContract {

  @Override
  BatchTransform transform(Schema input) {
    return new NullFiller(NullFiller.fillable(input, "-1"), "-1");
  }

  @Override
  List<String> expected() {
    return List.of("2|a,b|86400000|2024-03-01 12:00:00.0", "1|NULL|-1|NULL");
  }
}

package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Chain;
import dev.ladle.common.rows.NullFiller;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.read.DelimiterCleaner;
import java.util.List;

class ChainIT extends BatchTransformContract {

  @Override
  BatchTransform transform(Schema input) {
    return new Chain(
        List.of(
            new NullFiller(List.of("at"), "0"), new DelimiterCleaner(List.of("note"), ",", " ")));
  }

  @Override
  List<String> expected() {
    return List.of("2|a b|86400000|2024-03-01 12:00:00.0", "1|NULL|0|NULL");
  }
}

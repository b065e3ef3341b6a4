package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import java.util.List;

class ProjectionIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new Projection(input, Schema.parse("added date, id decimal(12,1)"));
  }

  @Override
  List<String> expected() {
    return List.of("NULL|2.0", "NULL|1.0");
  }
}

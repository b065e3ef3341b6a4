package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.plan.FilledColumns;
import java.util.List;
import java.util.Map;

class FilledColumnsIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new FilledColumns(Map.of("note", "new", "at", "7"), Formats.DEFAULT);
  }

  @Override
  List<String> expected() {
    return List.of("2|new|7|2024-03-01 12:00:00.0", "1|new|7|NULL");
  }
}

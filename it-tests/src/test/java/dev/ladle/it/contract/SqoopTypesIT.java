package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.formats.dataset.SqoopTypes;
import java.nio.file.Path;
import java.util.List;

class SqoopTypesIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new SqoopTypes(
        Schema.parse("at timestamp"), "+08:00", new LocalLocation(Path.of("old")));
  }

  @Override
  List<String> expected() {
    return List.of("2|a,b|1970-01-02 08:00:00.0|2024-03-01 12:00:00.0", "1|NULL|NULL|NULL");
  }
}

package dev.ladle.it.contract;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.formats.dataset.WallClocks;
import java.nio.file.Path;
import java.util.List;

class WallClocksIT extends BatchTransformContract {
  @Override
  BatchTransform transform(Schema input) {
    return new WallClocks(
        Schema.parse("seen timestamp_utc"), "+08:00", new LocalLocation(Path.of("old")));
  }

  @Override
  List<String> expected() {
    return List.of("2|a,b|86400000|2024-03-01 04:00:00.0", "1|NULL|NULL|NULL");
  }
}

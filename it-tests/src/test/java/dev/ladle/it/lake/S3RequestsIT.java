package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each request to S3 costs money and a round trip, and a warehouse has hundreds of tables. */
class S3RequestsIT {
  @TempDir Path temporary;

  @Test
  void aNightOfTwoSmallTablesAsksLittle() throws Exception {
    Location root = Disk.S3.newDirectory(temporary);
    Lake lake = Lake.of(root, 100);
    lake.db().execute("CREATE TABLE other LIKE t; INSERT INTO other SELECT * FROM t");
    List<String> requests = new CopyOnWriteArrayList<>();
    try (S3Relay relay = S3Relay.cutting(request -> !requests.add(request))) {
      for (int night = 0; night < 3; night++) {
        lake.rename(night, "id = 1");
        requests.clear();

        Ladle.run(
                "sync",
                lake.db().login(),
                "--warehouse-dir",
                root,
                "--check-column",
                "u",
                "--dt",
                Lake.day(night),
                relay.options())
            .succeeded();
      }
    }

    Location day = lake.table().child("dt=" + Lake.day(2));
    assertThat(Duck.rows(Disk.download(day, temporary), Lake.EVERY_ROW))
        .isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    assertThat(requests).hasSizeBetween(50, 250);
  }
}

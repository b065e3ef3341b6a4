package dev.ladle.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.PyIceberg;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A run every five minutes, from the log into Iceberg. {@code -Dladle.runs=2000} gives the long
 * form.
 */
class FrequentRunsIT {
  private static final int RUNS = Integer.getInteger("ladle.runs", 90);

  @TempDir Path root;

  @Test
  void theTableStaysSmallAndRight() throws Exception {
    try (Shop shop = new Shop()) {
      shop.load(
          root,
          "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20)); INSERT INTO t SELECT n, n FROM "
              + Tables.numbers(5000),
          "--table-format",
          "iceberg");
      Location table = new LocalLocation(root.resolve("dwd_t"));
      Random random = new Random(1);
      LocalDateTime now = shop.today.atTime(20, 0);
      for (int run = 0; run < RUNS; run++) {
        now = now.plusMinutes(5);
        shop.today = now.toLocalDate();
        shop.at(now.toLocalTime().toString());
        shop.db.execute(
            "UPDATE t SET name = 'run%d' WHERE id %% 500 = %d; DELETE FROM t WHERE id = %d; INSERT INTO t VALUES (%d, 'new')"
                .formatted(run, random.nextInt(500), random.nextInt(5000), 5001 + run));
        assertThat(Shop.periods(shop.sync("--dt", "today")))
            .noneMatch(period -> period.get("fullRead").getAsBoolean());

        JsonObject metadata = PyIceberg.metadata(table);
        int snapshots = metadata.getAsJsonArray("snapshots").size();
        assertThat(snapshots).isLessThan(metadata.getAsJsonObject("refs").size() + 24);
        assertThat(Disk.names(table.child("metadata"))).hasSizeLessThan(10 + 6 * snapshots);
        assertThat(Disk.names(table.child("data"))).hasSizeLessThan(10 + 8 * snapshots);
      }
      assertThat(PyIceberg.rows(table, "", Shop.CELLS).stream().sorted().toList())
          .isEqualTo(shop.source(Shop.CELLS));
      assertThat(PyIceberg.scan(table, "", "true").files()).isLessThanOrEqualTo(11);

      List<String> before = parquetFiles();
      for (int run = 1; run <= 3; run++) {
        shop.at(now.toLocalTime().plusSeconds(10L * run).toString())
            .sync("--dt", "today")
            .succeeded();
      }
      assertThat(parquetFiles()).as("after runs with no change").isSubsetOf(before);

      LocalDate day = shop.midnight();
      Shop.assertExact(shop.sync(), false);

      shop.run("rebuild", "--from", day).succeeded();
      assertThat(PyIceberg.rows(table, day.toString(), Shop.CELLS).stream().sorted().toList())
          .isEqualTo(shop.source(Shop.CELLS));
    }
  }

  private List<String> parquetFiles() throws IOException {
    return Disk.files(new LocalLocation(root)).stream()
        .filter(name -> name.endsWith(".parquet"))
        .toList();
  }
}

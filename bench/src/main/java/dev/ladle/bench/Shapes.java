package dev.ladle.bench;

import dev.ladle.testkit.servers.Hdfs;
import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Ladle on other keys, widths, increments and storage, beside the plain table at the same size. */
final class Shapes implements Experiment {
  private static final int ADDED_COLUMNS = 188;
  private static final List<String> ADDED_TYPES =
      List.of("INT", "DECIMAL(12,2)", "VARCHAR(16)", "DOUBLE", "BIGINT");

  private final List<Trial> onLocalDisk;
  private final Trial inHdfs;
  private final Race race;

  Shapes(MySqlServer server, long rows, Race race) {
    this.race = race;
    onLocalDisk =
        List.of(
            new Trial("BIGINT key", new Table(server, "plain", rows), "id", Night.SCATTERED),
            keyedBy("Random CHAR(32) key", "order_no", server, rows),
            keyedBy("Composite key", "customer_id,id", server, rows),
            new Trial(
                "200 columns",
                new Table(server, "wide", rows / 5, widening()),
                "id",
                Night.SCATTERED),
            new Trial(
                "Increment as large as the snapshot",
                new Table(server, "backfill", rows),
                "id",
                Night.EVERY_ROW));
    inHdfs = new Trial("HDFS", new Table(server, "hdfs", rows), "id", Night.SCATTERED);
  }

  /** Under such a key the night's new rows fall into every row group, and none can be copied. */
  private static Trial keyedBy(String title, String key, MySqlServer server, long rows) {
    String reshape = "ALTER TABLE orders DROP PRIMARY KEY, ADD PRIMARY KEY (%s);".formatted(key);
    return new Trial(
        title, new Table(server, "by_" + key.replace(',', '_'), rows, reshape), key, Night.RECENT);
  }

  /** The added columns have from ten to a million distinct values. */
  private static String widening() {
    List<String> additions = new ArrayList<>();
    List<String> assignments = new ArrayList<>();
    for (int i = 0; i < ADDED_COLUMNS; i++) {
      additions.add("ADD extra_%d %s".formatted(i, ADDED_TYPES.get(i % ADDED_TYPES.size())));
      assignments.add("extra_%d = CRC32(id * 200 + %d) MOD 1e%d".formatted(i, i, 1 + i % 6));
    }
    return "ALTER TABLE orders %s; UPDATE orders SET %s;"
        .formatted(String.join(", ", additions), String.join(", ", assignments));
  }

  @Override
  public List<Table> tables() {
    return Stream.concat(onLocalDisk.stream(), Stream.of(inHdfs)).map(Trial::table).toList();
  }

  @Override
  public void run() throws IOException, SQLException {
    for (Trial trial : onLocalDisk) {
      trial.run(race, LocalStore.temporary());
    }
    try (Hdfs hdfs = new Hdfs()) {
      inHdfs.run(race, new HdfsStore(hdfs, "/warehouse"));
    }
  }
}

package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** The peak memory of a load whose rows each hold 1 MB that does not compress. */
record LargeValues(Table table, Race race) implements Experiment {
  private static final String ENLARGE =
      """
      ALTER TABLE orders MODIFY note MEDIUMTEXT;
      SET block_encryption_mode = 'aes-128-cbc';
      UPDATE orders SET note = HEX(AES_ENCRYPT(REPEAT('x', 500000), id, order_no));
      """;

  LargeValues(MySqlServer server, Race race) {
    this(new Table(server, "large_values", 500, ENLARGE), race);
  }

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Rows rows = table.rows();
    race.run(
        "Values of 1 MB",
        List.of(
            Ladle.importAll(table, warehouse.mergeOf(rows)),
            Ladle.night(table, warehouse, Night.EVE, rows)));
    warehouse.root().delete();
  }
}

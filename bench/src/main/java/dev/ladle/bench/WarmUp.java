package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;

/** Runs each of Ladle's commands unmeasured: its launcher builds a class-data archive at first. */
record WarmUp(Table table) implements Experiment {
  WarmUp(MySqlServer server) {
    this(new Table(server, "warm_up", 1000));
  }

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    LocalDate day = Night.EVE.plusDays(1);
    Ladle.sync(table, warehouse, Night.EVE).run();
    table.live(Night.SCATTERED, day);
    Ladle.sync(table, warehouse, day).run();
    Output output = warehouse.mergeOf(table.rows());
    Ladle.merge(warehouse, day, "id", output).run();
    Ladle.importAll(table, output).run();
    Ladle.importAll(table, new Output(output.directory(), Format.SQOOP_TEXT, output.expected()))
        .run();
  }
}

package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;

/**
 * Runs each of Ladle's commands unmeasured, since its launcher builds a class-data archive at
 * first. Then it times a merge that is all start-up.
 */
record WarmUp(Table table, Race race) implements Experiment {
  WarmUp(MySqlServer server, Race race) {
    this(new Table(server, "warm_up", 1000), race);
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
    race.run("A merge of 1,000 rows", List.of(Ladle.merge(warehouse, day, "id", output)));
  }
}

package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/**
 * The commands that compare a snapshot with its source, against a full load: {@code verify}, and a
 * default night, which looks for deleted rows and audits.
 *
 * @param eve a day after which nothing in the table has changed
 */
record Comparisons(Table table, LocalDate eve, Race race, Report report) implements Experiment {
  private static final String DELETE_RECENT =
      "SELECT MAX(id) INTO @top FROM orders; DELETE FROM orders WHERE id > @top * 0.95 AND id % 25"
          + " = 8;";
  private static final String DELETE_SCATTERED = "DELETE FROM orders WHERE id % 500 = 3;";
  private static final String CHANGE_ONE_CELL =
      "UPDATE orders SET quantity = -quantity WHERE id = 7;";

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Ladle.syncByDefault(table, warehouse, eve).run();
    Contender verify = Ladle.verify(table, warehouse);
    requireThatItFindsOneCell(verify);

    List<Usage> usages =
        race.run(
            "Verify", List.of(verify, Ladle.importAll(table, warehouse.mergeOf(table.rows()))));
    Usage load = usages.get(1);
    report.atMost("Verify / full load", usages.get(0).over(load), 1.1);

    raceDeletes(warehouse, Night.RECENT, DELETE_RECENT, eve.plusDays(1), load);
    raceDeletes(warehouse, Night.SCATTERED, DELETE_SCATTERED, eve.plusDays(2), load);
    warehouse.root().delete();
  }

  private void requireThatItFindsOneCell(Contender verify) throws IOException, SQLException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "sh",
                "-c",
                "\"$@\"; test $? = 3 || { echo 'It did not report the changed cell.'; exit 1; }",
                "verify"));
    command.addAll(verify.command());

    table.change(CHANGE_ONE_CELL);
    Programs.run(command);
    Ladle.awaitClassArchive(Ladle.LAUNCHER);
    table.change(CHANGE_ONE_CELL);
  }

  private void raceDeletes(
      Warehouse warehouse, Night night, String deletes, LocalDate day, Usage load)
      throws IOException, SQLException {
    table.change(night.script(day) + deletes);
    String work = "A default night, " + night.title;
    Contender sync =
        Ladle.syncByDefault(table, warehouse, day, warehouse.snapshotOf(day, table.rows()))
            .clearing(warehouse.increment(day));
    report.atMost(work + " / full load", race.run(work, List.of(sync)).get(0).over(load), 0.7);
  }
}

package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;

/** Ladle alone on one table: the full load of a first sync, then the merge of one night. */
record Trial(String title, Table table, String key, Night night) {
  record Result(Usage load, Usage merge) {}

  Result run(Race race, Store root) throws IOException, SQLException {
    String subject = String.format(Locale.ROOT, "%s, %,d rows", title, table.size());
    Warehouse warehouse = new Warehouse(root);
    Contender load =
        Ladle.sync(table, warehouse, Night.EVE, warehouse.snapshotOf(Night.EVE, table.rows()));
    Usage loaded = race.run(subject + ": full load", List.of(load)).get(0);

    LocalDate day = Night.EVE.plusDays(1);
    table.live(night, day);
    Ladle.sync(table, warehouse, day).run();
    Contender merge = Ladle.merge(warehouse, day, key, warehouse.mergeOf(table.rows()));
    Usage merged = race.run(subject + ": " + night.title, List.of(merge)).get(0);
    root.delete();
    return new Result(loaded, merged);
  }
}

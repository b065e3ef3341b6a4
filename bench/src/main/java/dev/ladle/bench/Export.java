package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** Parquet into an empty table, against MySQL's own bulk load of the same rows from text. */
record Export(Table table, Race race, Report report) implements Experiment {
  private static final String LOAD_DATA =
      "LOAD DATA LOCAL INFILE '%s' INTO TABLE orders CHARACTER SET utf8mb4 FIELDS TERMINATED BY ','"
          + " ESCAPED BY '' ENCLOSED BY '\"'";

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Output parquet = new Output(LocalStore.temporary(), Format.PARQUET, table.rows());
    Ladle.importAll(table, parquet).run();
    Path text = table.dump("TRUE");

    Contender export = Ladle.export(parquet.directory(), table);
    Contender loadData =
        new Contender(
            "mysql, LOAD DATA LOCAL",
            MySqlClient.command(
                table, "--local-infile", "-e", LOAD_DATA.formatted(text.resolve("part-0"))));
    List<Usage> usages =
        race.run(
            String.format(Locale.ROOT, "Export, %,d rows", table.size()),
            List.of(
                refilling(export, parquet.expected()), refilling(loadData, parquet.expected())));
    report.atMost("Export: Ladle / LOAD DATA LOCAL", usages.get(0).over(usages.get(1)), 1.3);

    parquet.directory().delete();
    Programs.delete(text);
  }

  private Contender refilling(Contender writer, Rows expected) {
    return writer
        .preparedBy(() -> table.change("TRUNCATE orders;"))
        .checkedBy(
            () -> {
              if (!table.rows().equals(expected)) {
                throw new IOException(writer.name() + " did not restore the table's rows.");
              }
            });
  }
}

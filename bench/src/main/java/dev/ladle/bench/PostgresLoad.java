package dev.ladle.bench;

import static java.util.stream.Collectors.joining;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.servers.LocalPostgres;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The same rows from PostgreSQL, by COPY and through plain JDBC, against {@code psql} and Spark.
 */
record PostgresLoad(Table table, boolean slowPeers, Race race, Report report)
    implements Experiment {
  private static final String WORK = "PostgreSQL to Parquet";

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    try (LocalPostgres server =
        LocalPostgres.start("shared_buffers=2GB", "max_wal_size=8GB", "autovacuum=off")) {
      JdbcDatabase database = server.create("shop");
      fill(table, database);
      Output output = new Output(LocalStore.temporary(), Format.PARQUET, table.rows());
      Contender ladle = importing(database, "orders", output);
      List<Contender> contenders =
          new ArrayList<>(
              List.of(
                  ladle,
                  ladle.with(
                      "ladle import, plain JDBC", "--connection-manager", "GenericJdbcManager"),
                  new Contender(
                      "psql \\copy",
                      List.of(
                          LocalPostgres.program("psql").toString(),
                          "-X",
                          "-h127.0.0.1",
                          "-p" + server.port(),
                          "-Upostgres",
                          "shop",
                          "-c",
                          "\\copy orders TO /dev/null"))));
      if (slowPeers) {
        contenders.add(Spark.load(database.url(), database.user(), 5000, table.size(), output));
      }
      // The first runs add PostgreSQL's driver to the start-up cache.

      contenders.get(0).run();
      contenders.get(1).run();
      List<Usage> usages = race.run(WORK, contenders);
      report.atMost(WORK + ": Ladle / psql", usages.get(0).over(usages.get(2)), 1.5);
      if (slowPeers) {
        report.atLeast(WORK + ": Spark / Ladle", usages.get(3).over(usages.get(0)), 3);
        report.atLeast(WORK + ": Spark / plain JDBC", usages.get(3).over(usages.get(1)), 1.5);
      }
      race.run(
          WORK + ", a third of the rows",
          List.of(
              importing(
                  database,
                  "third",
                  new Output(
                      output.directory(),
                      Format.PARQUET,
                      table.rowsWhere("id <= " + table.size() / 3)))));
      output.directory().delete();
    }
  }

  static void fill(Table table, JdbcDatabase database) throws IOException, SQLException {
    Path rows = table.dump("TRUE");
    database.execute(
        table.columns().entrySet().stream()
            .map(
                column ->
                    column.getKey()
                        + " "
                        + column
                            .getValue()
                            .replace("datetime", "timestamp(0)")
                            .replace("double", "float8"))
            .collect(joining(", ", "CREATE TABLE orders (", ")")),
        "COPY orders FROM '" + rows.resolve("part-0") + "' (FORMAT csv, NULL 'NULL')",
        "CREATE TABLE third AS SELECT * FROM orders WHERE id <= "
            + table.size() / 3
            + " ORDER BY id",
        "ALTER TABLE orders ADD PRIMARY KEY (id); ALTER TABLE third ADD PRIMARY KEY (id)",
        "VACUUM (FREEZE, ANALYZE)",
        "CHECKPOINT");
    Programs.delete(rows);
  }

  private static Contender importing(JdbcDatabase database, String name, Output output) {
    return new Contender(
        "ladle import",
        List.of(
            Ladle.LAUNCHER,
            "import",
            "--connect",
            database.url(),
            "--username",
            database.user(),
            "--table",
            name,
            "--as-parquetfile",
            "--target-dir",
            output.directory().address()),
        output);
  }
}

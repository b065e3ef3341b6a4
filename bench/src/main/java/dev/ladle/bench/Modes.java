package dev.ladle.bench;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What a mask adds to a load, {@code diff} against a join, and an append night on two sizes of
 * table.
 */
record Modes(Table table, Table small, Race race, Report report) implements Experiment {
  private static final LocalDate FIRST = Night.EVE.plusDays(1);
  private static final String JOIN =
      """
      SET threads = 2;
      COPY (SELECT count(*) FROM %s AS a FULL JOIN %s AS b USING (id) WHERE a IS DISTINCT FROM b)
      TO '%s' (HEADER false)
      """;
  private static final String APPEND =
      "UPDATE orders SET lastmodify_time = '%s 12:00' WHERE id <= 10000";

  @Override
  public List<Table> tables() {
    return List.of(table, small);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    raceLoads(warehouse);
    table.live(Night.SCATTERED, FIRST);
    Ladle.sync(table, warehouse, FIRST).run();
    raceDiffs(warehouse);
    warehouse.root().delete();
    List<Usage> nights = race.run("Append, 10,000 rows", List.of(append(table), append(small)));
    report.atMost(
        "Append night: on ten times the table / on the table",
        nights.get(0).over(nights.get(1)),
        1.15);
  }

  private void raceLoads(Warehouse clear) throws IOException, SQLException {
    Warehouse masked = new Warehouse(LocalStore.temporary());
    Path key =
        Files.writeString(Files.createTempFile("mask", ".key"), "0123456789abcdef".repeat(4));
    Contender hashing =
        Ladle.sync(table, masked, Night.EVE)
            .with(
                "ladle sync --mask order_no=hash",
                "--mask",
                "order_no=hash",
                "--mask-key-file",
                key.toString());
    List<Usage> loads =
        race.run(
            "Full load, masked or clear",
            List.of(
                hashing.clearing(masked.root()),
                Ladle.sync(table, clear, Night.EVE, clear.snapshotOf(Night.EVE, table.rows()))));
    String hashes =
        "SELECT count(DISTINCT order_no) FROM %s WHERE order_no SIMILAR TO '[0-9a-f]{%d}'";
    if (!DuckDb.firstRow(hashes.formatted(scan(masked, Night.EVE), 64))
        .equals(DuckDb.firstRow(hashes.formatted(scan(clear, Night.EVE), 32)))) {
      throw new IOException("The masked load does not have one hash for each value.");
    }
    report.atMost("Full load: one column hashed / clear", loads.get(0).over(loads.get(1)), 1.25);
    masked.root().delete();
  }

  private static String scan(Warehouse warehouse, LocalDate day) throws IOException {
    return Format.PARQUET.scan(warehouse.snapshot(day).local());
  }

  private void raceDiffs(Warehouse warehouse) throws IOException, SQLException {
    Path found = Files.createTempFile("diff", ".json");
    Path joined = Files.createTempFile("join", ".csv");
    List<Usage> usages =
        race.run(
            "Diff, " + Night.SCATTERED.title,
            List.of(
                new Contender(
                    "ladle diff",
                    List.of(
                        "sh",
                        "-c",
                        "\"$0\" diff \"$1\" \"$2\" --json > \"$3\"; test $? = 3",
                        Ladle.LAUNCHER,
                        warehouse.snapshot(Night.EVE).address(),
                        warehouse.snapshot(FIRST).address(),
                        found.toString())),
                DuckDb.running(
                    "DuckDB full outer join",
                    JOIN.formatted(scan(warehouse, Night.EVE), scan(warehouse, FIRST), joined))));
    JsonObject counts = JsonParser.parseString(Files.readString(found)).getAsJsonObject();
    if (Stream.of("added", "removed", "changed")
            .mapToLong(name -> counts.get(name).getAsLong())
            .sum()
        != Long.parseLong(Files.readString(joined).strip())) {
      throw new IOException("ladle diff and DuckDB count different numbers of rows.");
    }
    report.atMost("Diff: Ladle / DuckDB", usages.get(0).over(usages.get(1)), 1);
  }

  private static Contender append(Table log) throws IOException, SQLException {
    LocalDate day = FIRST.plusDays(2);
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    log.change(APPEND.formatted(day) + ";");
    Ladle.syncByDefault(log, warehouse, day.minusDays(1))
        .with("the night before", "--audit", "off", "--mode", "append", "--keep-increments", "2")
        .run();
    return Ladle.syncByDefault(
            log,
            warehouse,
            day,
            new Output(
                warehouse.increment(day), Format.PARQUET, log.rowsWhere(Table.changedOn(day))))
        .with(
            String.format(Locale.ROOT, "ladle sync, table of %,d rows", log.size()),
            "--mode",
            "append");
  }
}

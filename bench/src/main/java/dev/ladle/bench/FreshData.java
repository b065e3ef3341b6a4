package dev.ladle.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.Invocation;
import dev.ladle.testkit.servers.MySqlServer;
import dev.ladle.testkit.servers.SettableClock;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A run every five minutes, from the log into Iceberg. It has a server of its own, which keeps a
 * log.
 */
record FreshData(long rows, Race race, Report report) implements Experiment {
  private static final int RUNS = 2000;
  private static final int MEASURED_SCANS = 7;
  private static final String TOUCH =
      "UPDATE orders SET quantity = quantity % 9 + 1, lastmodify_time = NOW() WHERE id IN ";

  @Override
  public List<Table> tables() {
    return List.of();
  }

  @Override
  public void run() throws IOException, SQLException {
    SettableClock clock = new SettableClock();
    clock.runFrom(LogNight.at(Night.EVE));
    try (MySqlServer server = LogNight.startServer(clock, 3 * rows)) {
      List<Table> sizes =
          Stream.of(rows / 50, rows * 2)
              .map(size -> new Table(server, "fresh_" + size, size))
              .toList();
      Table aging = new Table(server, "aging", rows / 10);
      for (Table table : Stream.concat(sizes.stream(), Stream.of(aging)).toList()) {
        table.loadUnlogged();
      }
      clock.runFrom(LogNight.at(Night.EVE.plusDays(1)));
      compareSizes(sizes);
      age(aging, clock);
    }
  }

  private void compareSizes(List<Table> sizes) throws IOException, SQLException {
    Map<Table, Warehouse> copies = new LinkedHashMap<>();
    for (Table table : sizes) {
      copies.put(table, new Warehouse(LocalStore.temporary()));
      // The second run takes the day's turn of the audit, and the launcher notes the classes of a
      // merge.
      for (int run = 0; run < 3; run++) {
        table.change(TOUCH + "(1);");
        Ladle.syncToday(table, requireNonNull(copies.get(table))).run();
      }
    }
    Random random = new Random(1);
    for (boolean scattered : List.of(false, true)) {
      String work = "A run of 1,000 logged changes, " + (scattered ? "scattered" : "recent");
      List<Usage> usages =
          race.run(
              work,
              copies.entrySet().stream()
                  .map(
                      copy -> {
                        Table table = copy.getKey();
                        return Ladle.syncToday(table, copy.getValue())
                            .with(String.format(Locale.ROOT, "ladle sync, %,d rows", table.size()))
                            .preparedBy(
                                () ->
                                    table.change(
                                        TOUCH
                                            + ids(
                                                random,
                                                1000,
                                                scattered ? 0 : table.size() - rows / 100,
                                                table.size())));
                      })
                  .toList());
      report.atMost(
          work + ": the large table / the small one", usages.get(1).over(usages.get(0)), 1.3);
    }
    for (Map.Entry<Table, Warehouse> copy : copies.entrySet()) {
      Ladle.verify(copy.getKey(), copy.getValue()).run();
      copy.getValue().root().delete();
    }
  }

  private static String ids(Random random, int count, long above, long upTo) {
    return random
        .longs(above + 1, upTo + 1)
        .distinct()
        .limit(Math.min(count, upTo - above))
        .mapToObj(Long::toString)
        .collect(joining(",", "(", ");"));
  }

  /** These runs are not timed, and so are made in this process. */
  private void age(Table table, SettableClock clock) throws IOException, SQLException {
    Warehouse aged = new Warehouse(LocalStore.temporary());
    Random random = new Random(2);
    List<String> command = Ladle.syncToday(table, aged).command();
    for (int run = 0; run < RUNS; run++) {
      clock.runFrom(LogNight.at(Night.EVE.plusDays(2)).plus(Duration.ofMinutes(5L * run)));
      table
          .server()
          .execute(
              table.database(),
              TOUCH
                  + ids(random, 900, table.size() - table.size() / 100, table.size())
                  + TOUCH
                  + ids(random, 100, 0, table.size()));
      StringWriter said = new StringWriter();
      if (new Invocation(Map.of(), new PrintWriter(said), new PrintWriter(said))
              .run(command.subList(1, command.size()))
          != 0) {
        throw new IOException(said.toString());
      }
      if (run % 100 == 99) {
        System.err.printf(
            Locale.ROOT, "Run %d of %d: %,d bytes%n", run + 1, RUNS, aged.snapshotBytes());
      }
    }
    Warehouse fresh = new Warehouse(LocalStore.temporary());
    Ladle.syncToday(table, fresh).run();
    SparkIceberg.verify("ladle sync", table.rows(), aged);
    List<String> round =
        Stream.of(fresh, aged)
            .map(copy -> "SELECT count(*), sum(hash(*)) FROM " + SparkIceberg.table(copy))
            .toList();
    // The first rounds only warm Spark up.
    List<Spark.Answer> answers =
        Spark.answers(
            SparkIceberg.command(
                List.of(aged, fresh),
                Collections.nCopies(3 + MEASURED_SCANS, round).stream()
                    .flatMap(List::stream)
                    .toList()));
    double[] seconds =
        IntStream.range(0, 2)
            .mapToDouble(
                copy ->
                    Usage.median(
                        IntStream.range(3, 3 + MEASURED_SCANS)
                            .mapToDouble(run -> answers.get(2 * run + copy).seconds())))
            .toArray();
    report.atMost(
        String.format(
            Locale.ROOT,
            "Spark's scan of %,d rows after %,d runs (%.2f s) / of a fresh table",
            table.size(),
            RUNS,
            seconds[1]),
        seconds[1] / seconds[0],
        1.3);
    aged.root().delete();
    fresh.root().delete();
  }
}

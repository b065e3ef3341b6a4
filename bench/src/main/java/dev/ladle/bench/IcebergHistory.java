package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * What many nights do to an Iceberg table whose every day is kept: its size, and the time that
 * Spark takes to scan it, each against a table freshly written from the same rows.
 */
record IcebergHistory(Table table, Night kind, double sizeLimit, Race race, Report report)
    implements Experiment {
  private static final int NIGHTS_STORED = 30;
  private static final int NIGHTS = 60;
  private static final int LATE_NIGHTS = 8;
  private static final String SCAN = "SELECT count(*), sum(hash(*)) FROM %s VERSION AS OF '%s'";

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Warehouse aged = freshlyWritten(0);
    live(aged, 1, NIGHTS_STORED);
    Warehouse single = freshlyWritten(NIGHTS_STORED);
    report.atMost(
        subject() + "size after " + NIGHTS_STORED + " nights / one snapshot",
        (double) aged.snapshotBytes() / single.snapshotBytes(),
        sizeLimit);

    live(aged, NIGHTS_STORED + 1, NIGHTS);
    Warehouse fresh = freshlyWritten(NIGHTS);
    SparkIceberg.verify("ladle sync", table.rows(), aged, fresh);
    compareScans(aged, fresh);

    for (Warehouse warehouse : List.of(aged, single, fresh)) {
      warehouse.root().delete();
    }
  }

  private String subject() {
    return String.format(Locale.ROOT, "Iceberg, %,d rows, %s: ", table.size(), kind.title);
  }

  private Warehouse freshlyWritten(int night) throws IOException, SQLException {
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Ladle.syncIceberg(table, warehouse, Night.EVE.plusDays(night)).run();
    return warehouse;
  }

  private void live(Warehouse warehouse, int first, int last) throws IOException, SQLException {
    for (int night = first; night <= last; night++) {
      LocalDate day = Night.EVE.plusDays(night);
      table.live(kind, day);
      Programs.run(Ladle.syncIceberg(table, warehouse, day).command());
      System.err.printf("%snight %d of %d%n", subject(), night, NIGHTS);
    }
  }

  /**
   * The scans share one session, because Spark's start-up would hide any difference between them.
   */
  private void compareScans(Warehouse aged, Warehouse fresh) throws IOException {
    List<String> round = new ArrayList<>(List.of(scan(fresh, NIGHTS)));
    for (int back = 0; back < LATE_NIGHTS; back++) {
      round.add(scan(aged, NIGHTS - back));
    }
    // The first round only warms Spark up.
    List<String> statements =
        Collections.nCopies(1 + race.runs(), round).stream().flatMap(List::stream).toList();
    List<Spark.Answer> answers =
        Spark.answers(SparkIceberg.command(List.of(aged, fresh), statements));
    if (!answers.get(0).rows().equals(answers.get(1).rows())) {
      throw new IOException("The last night's tag does not hold the rows of the fresh table.");
    }

    double[] seconds = new double[round.size()];
    for (int i = 0; i < seconds.length; i++) {
      int place = i;
      seconds[i] =
          Usage.median(
              IntStream.rangeClosed(1, race.runs())
                  .mapToDouble(run -> answers.get(run * round.size() + place).seconds()));
    }
    System.err.println(
        subject() + "seconds a scan, fresh and then latest first: " + Arrays.toString(seconds));
    double slowest = Arrays.stream(seconds).skip(1).max().orElseThrow();
    report.atMost(
        subject() + "Spark's scan of night " + NIGHTS + " / of a fresh table",
        seconds[1] / seconds[0],
        1.3);
    report.atMost(
        subject() + "the same for the worst of the last " + LATE_NIGHTS + " nights",
        slowest / seconds[0],
        1.3);
  }

  private static String scan(Warehouse warehouse, int night) {
    return SCAN.formatted(SparkIceberg.table(warehouse), Night.EVE.plusDays(night));
  }
}

package dev.ladle.bench;

import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * Starts MySQL, loads the tables that the chosen sections need, runs them and prints the report.
 */
@Command(
    name = "bench",
    sortOptions = false,
    description = {
      "Times Ladle and its peers as whole processes, checks their rows against MySQL's, and prints"
          + " Markdown tables. Wrong rows fail the run; a missed target does not.",
      "Needs Linux, GNU time, Maven and micromamba. The peers and the targets assume 2 cores: on a"
          + " larger machine run 'taskset -c 0,1 bin/bench'."
    })
public final class Bench implements Callable<Integer> {
  private static final long FEWEST_ROWS = 10_000;
  private static final long MOST_ROWS = 50_000_000;

  @Spec private CommandSpec spec;

  @Option(names = "--rows", paramLabel = "N", description = "Rows in the table (5000000).")
  private long rows = 5_000_000;

  @Option(names = "--runs", paramLabel = "N", description = "Runs of each program (3).")
  private int runs = 3;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "SECTION",
      description = "Any of ${COMPLETION-CANDIDATES} (all).")
  private Set<Section> sections = EnumSet.allOf(Section.class);

  @Option(names = "--no-slow-peers", description = "Leave out Spark, Sqoop and Debezium.")
  private boolean noSlowPeers;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    if (rows < FEWEST_ROWS || rows > MOST_ROWS || runs < 1) {
      throw new ParameterException(
          spec.commandLine(),
          "--rows must be from %d to %d, and --runs at least 1.".formatted(FEWEST_ROWS, MOST_ROWS));
    }

    Report report = new Report(rows, runs);
    Race race = new Race(runs, report);
    try {
      // All the tables together hold four times the rows.
      try (MySqlServer server = startMySql(4 * rows)) {
        runSharing(server, race, report);
      }
      if (sections.contains(Section.SCALE)) {
        try (MySqlServer server = startMySql(Scale.TIMES * rows)) {
          attempt(new Scale(server, rows, race, report), report);
        }
      }
    } finally { // What was measured before a failure took too long to lose.
      report.judgeMemory();
      System.out.print(report.markdown());
    }
    return report.hasFailures() ? 1 : 0;
  }

  private void runSharing(MySqlServer server, Race race, Report report)
      throws IOException, SQLException, InterruptedException, ExecutionException {
    Table orders = new Table(server, "shop", rows);
    List<Experiment> experiments = new ArrayList<>(List.of(new WarmUp(server, race)));
    if (sections.contains(Section.LOAD)) {
      experiments.add(new ParquetLoad(orders, !noSlowPeers, race, report));
    }
    if (sections.contains(Section.TLS)) {
      experiments.add(new TlsLoad(orders, race, report));
    }
    if (sections.contains(Section.TEXT)) {
      experiments.add(new TextLoad(orders, !noSlowPeers, race, report));
    }
    if (sections.contains(Section.POSTGRES)) {
      experiments.add(new PostgresLoad(orders, !noSlowPeers, race, report));
    } // The nights change the table, so they follow the full loads.
    if (sections.contains(Section.MERGE) || sections.contains(Section.SYNC)) {
      experiments.add(new Nights(orders, sections, !noSlowPeers, race, report));
    }
    // Each of these begins after the last day on which an earlier one changes the table.
    if (sections.contains(Section.HDFS)) {
      experiments.add(
          new HdfsNight(
              orders, new Table(server, "tiny", 1000), Night.EVE.plusDays(3), race, report));
    }
    if (sections.contains(Section.VERIFY)) {
      experiments.add(new Comparisons(orders, Night.EVE.plusDays(4), race, report));
    }
    if (sections.contains(Section.EXPORT)) {
      experiments.add(new Export(new Table(server, "exported", rows / 5), race, report));
    }
    if (sections.contains(Section.VALUES)) {
      experiments.add(new LargeValues(server, race));
    }

    if (sections.contains(Section.SHAPES)) {
      experiments.add(new Shapes(server, rows / 10, race));
    }
    if (sections.contains(Section.NIGHTS)) {
      experiments.add(new SixtyNights(new Table(server, "sixty_nights", rows / 5), race, report));
    }
    if (sections.contains(Section.ORC)) {
      experiments.add(new Orc(new Table(server, "orc", rows), !noSlowPeers, race, report));
    }
    if (sections.contains(Section.MODES)) {
      experiments.add(
          new Modes(
              new Table(server, "modes", rows),
              new Table(server, "modes_small", rows / 10),
              race,
              report));
    }
    if (sections.contains(Section.TABLES) || sections.contains(Section.DISTANT)) {
      experiments.add(new ManyTables(server, sections, race, report));
    }
    if (sections.contains(Section.BINLOG)) {
      experiments.add(new LogNight(rows, !noSlowPeers, race, report));
    }
    if (sections.contains(Section.ICEBERG)) {
      experiments.add(
          new IcebergNight(
              new Table(server, "iceberg_small", rows / 5),
              new Table(server, "iceberg_large", rows * 2),
              race,
              report));
      experiments.add(
          new IcebergHistory(
              new Table(server, "iceberg_recent", rows / 10), Night.RECENT, 2, race, report));
      experiments.add(
          new IcebergHistory(
              new Table(server, "iceberg_scattered", rows / 10), Night.SCATTERED, 3, race, report));
    }
    if (sections.contains(Section.FRESH)) {
      experiments.add(new FreshData(rows, race, report));
    }
    if (sections.contains(Section.SPARK) && !noSlowPeers) {
      experiments.add(new SparkEngine(new Table(server, "on_spark", rows), race.once(), report));
    }
    load(experiments.stream().flatMap(experiment -> experiment.tables().stream()));
    experiments.forEach(experiment -> attempt(experiment, report));
  }

  private void attempt(Experiment experiment, Report report) {
    try {
      experiment.run();
    } catch (IOException | SQLException | RuntimeException e) {
      // The others take hours, and need not wait for this one to be mended.
      e.printStackTrace(spec.commandLine().getErr());
      spec.commandLine().getErr().flush();
      report.failed(experiment.getClass().getSimpleName());
    }
  }

  private static MySqlServer startMySql(long heldRows) throws IOException, SQLException {
    // Pages never filled take no memory.
    long bufferPoolBytes = (512 << 20) + heldRows * 260;
    MySqlServer server =
        new LocalMySql(
            MySqlInstallation.fromCondaForge("mysql-server=8.4").resolve("bin/mysqld"),
            "--innodb-buffer-pool-size=" + bufferPoolBytes,
            "--skip-log-bin",
            "--local-infile",
            "--tls-version=",
            "--performance-schema=OFF",
            "--innodb-doublewrite=OFF");
    server.execute("", "ALTER INSTANCE DISABLE INNODB REDO_LOG");
    return server;
  }

  /** Two at a time, largest first, and all before anything is timed. */
  private static void load(Stream<Table> tables) throws InterruptedException, ExecutionException {
    List<Callable<Table>> loads =
        tables
            .distinct()
            .sorted(Comparator.comparingLong(Table::size).reversed())
            .<Callable<Table>>map(table -> table::load)
            .toList();
    ExecutorService loaders = Executors.newFixedThreadPool(2);
    try {
      for (Future<Table> loaded : loaders.invokeAll(loads)) {
        loaded.get();
      }
    } finally {
      loaders.shutdown();
    }
  }
}

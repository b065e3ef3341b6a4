package dev.ladle.it.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.command.Failures;
import dev.ladle.common.run.Tasks;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Runs the simulation. {@code -Dladle.seeds=FIRST-LAST} chooses other seeds. */
class NightsIT {
  private static final int PERIODS = 20;

  /** Seeds with coincidences that the first ones lack. */
  private static final long[] RARE = {6091, 8014, 8091};

  @Test
  void everyPublishedPeriodEqualsTheModel() throws IOException {
    String[] seeds = System.getProperty("ladle.seeds", "1-80").split("-", -1);
    Queue<String> failures = new ConcurrentLinkedQueue<>();
    long start = System.nanoTime();
    List<Long> all =
        LongStream.concat(
                LongStream.rangeClosed(
                    Long.parseLong(seeds[0]), Long.parseLong(seeds[seeds.length - 1])),
                LongStream.of(System.getProperty("ladle.seeds") == null ? RARE : new long[0]))
            .boxed()
            .toList();
    // The connection pool and Iceberg sleep now and then, so more threads than cores pay.
    int nights =
        Tasks.run(
                all,
                3 * Runtime.getRuntime().availableProcessors(),
                seed -> {
                  try (Simulation simulation = new Simulation(seed)) {
                    try {
                      return simulation.run(PERIODS);
                    } catch (IOException | SQLException | RuntimeException e) {
                      failures.add(
                          "Seed "
                              + seed
                              + ": "
                              + Failures.stackTrace(e)
                              + String.join("\n", simulation.story()));
                    }
                  } catch (AssertionError | SQLException e) {
                    failures.add(e.getMessage());
                  }
                  return 0;
                })
            .stream()
            .mapToInt(Integer::intValue)
            .sum();
    System.out.printf(
        "Simulated %d nights in %d s%n", nights, (System.nanoTime() - start) / 1_000_000_000);

    assertThat(failures)
        .withFailMessage(
            () ->
                failures.stream()
                        .map(failure -> failure.lines().findFirst().orElseThrow())
                        .collect(joining("\n", "", "\n\n"))
                    + failures.peek())
        .isEmpty();
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() throws Exception {
    for (long seed = 1; seed <= 4; seed++) {
      try (Simulation once = new Simulation(seed);
          Simulation again = new Simulation(seed)) {
        once.run(PERIODS);
        again.run(PERIODS);
        assertThat(again.story()).isEqualTo(once.story());
      }
    }
  }
}

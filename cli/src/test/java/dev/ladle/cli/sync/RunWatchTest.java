package dev.ladle.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Waits;
import dev.ladle.common.run.Warning;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RunWatchTest {
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final AtomicLong nanos = new AtomicLong();

  private final Reporter log =
      new Reporter() {
        @Override
        public void notice(String message) {
          lines.add(message);
        }

        @Override
        public void warning(Warning kind, String message) {
          throw new AssertionError(message);
        }

        @Override
        public Progress progress(String phase, long expectedRows) {
          throw new AssertionError(phase);
        }
      };

  @Test
  void aSlowTableSaysWhatItWaitsFor() {
    try (RunWatch watch =
        new RunWatch(
            log,
            Clock.fixed(Instant.parse("2024-03-02T00:30:00Z"), ZoneOffset.UTC),
            nanos::get,
            2,
            true)) {
      RunWatch.Running orders = watch.start("orders");
      orders.progress("Reading orders", 5000).advance(1200);
      Waits.Wait wait = Waits.on(() -> "a lock");
      watch.look();
      nanos.set(Duration.ofSeconds(45).toNanos());
      watch.look();
      watch.look();
      wait.close();
      orders.end("done");
    }
    assertThat(lines)
        .map(line -> line.replaceFirst("waiting \\S+ s", "waiting"))
        .containsExactly(
            "2024-03-02T00:30:00Z orders: started",
            "2024-03-02T00:30:00Z orders: still running after 45.0 s: Reading orders, 1,200 rows of"
                + " about 5,000; waiting for a lock",
            "2024-03-02T00:30:00Z orders: done after 45.0 s");
  }
}

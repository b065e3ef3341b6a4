package dev.ladle.cli.sync;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Waits;
import dev.ladle.common.run.Words;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Shows how a run's tables are getting on: one display for a person, and timed lines for a log. */
final class RunWatch implements AutoCloseable {
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(30);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private record Phase(String name, long expectedRows, LongAdder rows) {
    String text() {
      long done = rows.sum();
      return name
          + ", "
          + Words.count(done, "row")
          + (expectedRows > done ? " of about " + Words.number(expectedRows) : "");
    }
  }

  /** A table at work. */
  final class Running {
    private final String name;
    private final long startedAt = nanos.getAsLong();
    private final Waits waits = new Waits();
    private volatile @Nullable Phase phase;
    private long lastLine = startedAt;

    private Running(String name) {
      this.name = name;
    }

    Reporter.Progress progress(String title, long expectedRows) {
      if (terminal.isInteractive() && display == null) {
        return terminal.progress(title, expectedRows);
      }
      Phase begun = new Phase(title, expectedRows, new LongAdder());
      phase = begun;
      return new Reporter.Progress() {
        @Override
        public void advance(long rows) {
          begun.rows.add(rows);
        }

        @Override
        public void close() {
          phase = null;
        }
      };
    }

    void end(String status) {
      Waits.stopFollowing();
      running.remove(this);
      if (display != null) {
        display.advance(1);
      } else if (several) {
        log(
            name
                + ": "
                + status
                + " after "
                + seconds(Duration.ofNanos(nanos.getAsLong() - startedAt)));
      }
    }

    private String state() {
      Phase now = phase;
      return (now == null ? "" : now.text() + "; ")
          + waits
              .longest()
              .map(wait -> "waiting " + seconds(wait.time()) + " for " + wait.what())
              .orElse("working on its files");
    }
  }

  private final Reporter terminal;
  private final Clock clock;
  private final LongSupplier nanos;
  private final boolean several;
  private final Reporter.@Nullable Progress display;
  private final Queue<Running> running = new ConcurrentLinkedQueue<>();
  private final Timer timer = new Timer("ladle-watch", true);

  /**
   * Unless there can be {@code several} tables, a log gets only the lines that say why one is slow.
   */
  RunWatch(Reporter terminal, Clock clock, LongSupplier nanos, int tables, boolean several) {
    this.terminal = terminal;
    this.clock = clock;
    this.nanos = nanos;
    this.several = several;
    display = several && terminal.isInteractive() ? terminal.progress("Tables", tables) : null;
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            look();
          }
        },
        BETWEEN_LOOKS.toMillis(),
        BETWEEN_LOOKS.toMillis());
  }

  /** Is called on the table's own thread. */
  Running start(String table) {
    Running started = new Running(table);
    started.waits.follow();
    running.add(started);
    if (several && display == null) {
      log(table + ": started");
    }
    return started;
  }

  synchronized void look() {
    if (display != null) {
      Running oldest = running.peek();
      Phase phase = oldest == null ? null : oldest.phase;
      display.show(
          oldest == null
              ? ""
              : (phase == null ? oldest.name : phase.text())
                  + (running.size() > 1 ? " +" + (running.size() - 1) : ""));
    }
    long now = nanos.getAsLong();
    for (Running table : terminal.isInteractive() ? List.<Running>of() : running) {
      if (now - table.lastLine >= BETWEEN_LINES.toNanos()) {
        table.lastLine = now;
        log(
            table.name
                + ": still running after "
                + seconds(Duration.ofNanos(now - table.startedAt))
                + ": "
                + table.state());
      }
    }
  }

  private void log(String line) {
    terminal.notice(clock.instant().truncatedTo(ChronoUnit.SECONDS) + " " + line);
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
  }

  @Override
  public void close() {
    timer.cancel();
    if (display != null) {
      display.close();
    }
  }
}

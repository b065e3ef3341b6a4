package dev.ladle.cli;

import dev.ladle.cli.command.Remedies;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** Reports on standard error: a bar for a person, and now and then a plain line for a log. */
final class Terminal implements Reporter {
  private static final long NANOS_BETWEEN_LINES = Duration.ofSeconds(10).toNanos();

  private final PrintWriter err;
  private final Remedies remedies;
  private final List<String> warnings = new ArrayList<>();
  private final List<String> codes = new ArrayList<>();
  // The launcher sets this: Java cannot tell whether standard error alone is a terminal.
  private final boolean interactive = Boolean.getBoolean("ladle.terminal");

  Terminal(PrintWriter err, Remedies remedies) {
    this.remedies = remedies;
    this.err = err;
  }

  @Override
  public synchronized void notice(String message) {
    err.println((interactive ? "\r\033[K" : "") + message);
    err.flush();
  }

  @Override
  public synchronized void warning(Warning kind, String cause) {
    String message = remedies.after(cause, kind);
    warnings.add(message);
    codes.add(kind.code());
    notice("Warning: " + message + " [" + kind.code() + "]");
  }

  @Override
  public boolean isInteractive() {
    return interactive;
  }

  @Override
  public synchronized void makeRoom() {
    if (interactive) {
      err.print("\r\033[K");
      err.flush();
    }
  }

  /** Returns the code of each warning, in their order. */
  synchronized List<String> codes() {
    return List.copyOf(codes);
  }

  synchronized List<String> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public Progress progress(String phase, long expectedRows) {
    return interactive ? bar(phase, expectedRows) : lines(phase, expectedRows);
  }

  private static Progress bar(String phase, long expectedRows) {
    ProgressBar bar =
        new ProgressBarBuilder()
            .setTaskName(phase)
            .setInitialMax(expectedRows)
            .setStyle(ProgressBarStyle.ASCII)
            .setUpdateIntervalMillis(250)
            .clearDisplayOnFinish()
            .build();
    return new Progress() {
      @Override
      public void advance(long rows) {
        bar.stepBy(rows);
      }

      @Override
      public void show(String detail) {
        bar.setExtraMessage(detail);
      }

      @Override
      public void close() {
        bar.close();
      }
    };
  }

  private Progress lines(String phase, long expectedRows) {
    AtomicLong done = new AtomicLong();
    AtomicLong lastLine = new AtomicLong(System.nanoTime());
    return rows -> {
      long total = done.addAndGet(rows);
      long last = lastLine.get();
      if (System.nanoTime() - last > NANOS_BETWEEN_LINES
          && lastLine.compareAndSet(last, System.nanoTime())) {
        notice(
            phase
                + ": "
                + Words.count(total, "row")
                + (expectedRows > total ? " of about " + Words.number(expectedRows) : ""));
      }
    };
  }
}

package dev.ladle.spark;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Closer;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.MemoryBudget;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Delegation;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.util.LongAccumulator;

/** Runs one attempt at a task, in an executor. */
final class Worker implements Function<byte[], byte[]> {
  private final LongAccumulator rowsOfJob;

  Worker(LongAccumulator rowsOfJob) {
    this.rowsOfJob = rowsOfJob;
  }

  @Override
  public byte[] call(byte[] encoded) {
    TaskContext context = TaskContext.get();
    try (Closer connections = new Closer()) {
      Engine.Task<?> task =
          (Engine.Task<?>) Codec.decode(encoded, value -> open(value, connections));
      Background.run(() -> unblockIfKilled(task, context));
      BufferedReporter reports = new BufferedReporter();
      // The suffix is unique even among applications, because a resumed load keeps earlier files.
      Object result =
          task.run(
              new Engine.Attempt(
                  "-" + UUID.randomUUID(), reports, reports, MemoryBudget.ofThisMachine()));
      rowsOfJob.add(reports.rows.get());
      return Codec.encode(
          new TaskOutcome(
              result,
              reports.rows.get(),
              List.copyOf(reports.notices),
              List.copyOf(reports.warnings)),
          value ->
              value instanceof Location location
                  ? new Delegation.Address(location.toString(), null)
                  : value);
    } catch (IOException | RuntimeException e) {
      throw new Messages.Failure(
          e instanceof UncheckedIOException ? requireNonNull(e.getCause()) : e);
    }
  }

  private static Object open(Object value, Closer connections) throws IOException {
    if (value instanceof SourceReference pool) {
      SourceDatabase database = Sources.connect(pool.login(), 1, Reporter.NONE);
      connections.<Closeable>add(database::close);
      return database;
    }
    return value instanceof Delegation.Address address ? Delegation.open(address) : value;
  }

  // Spark only interrupts the thread, and has no callback for a kill.
  private static void unblockIfKilled(Engine.Task<?> task, TaskContext context) {
    while (!context.isCompleted()) {
      if (context.isInterrupted()) {
        task.unblock();
      }
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
  }

  /** Keeps an attempt's reports, which count only if the attempt does. */
  private static final class BufferedReporter implements Reporter, Reporter.Progress {
    private final AtomicLong rows = new AtomicLong();
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private final Queue<TaskOutcome.Warned> warnings = new ConcurrentLinkedQueue<>();

    @Override
    public void notice(String message) {
      notices.add(message);
    }

    @Override
    public void warning(Warning kind, String message) {
      warnings.add(new TaskOutcome.Warned(kind, message));
    }

    @Override
    public Progress progress(String phase, long expectedRows) {
      return this;
    }

    @Override
    public void advance(long more) {
      rows.addAndGet(more);
    }
  }
}

package dev.ladle.common.run;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs independent tasks on threads. */
public final class Tasks {
  private static final Duration TIME_TO_STOP = Duration.ofMinutes(1);

  /** What to do with one task. */
  public interface Work<T, R> {
    R run(T task) throws IOException;
  }

  private Tasks() {}

  public static <T, R> List<R> run(List<T> tasks, int threads, Work<T, R> work) throws IOException {
    return run(tasks, threads, work, () -> {});
  }

  /**
   * Returns the results in the tasks' order. The first failure stops the rest and is thrown once no
   * task is running. {@code cancel} must unblock whatever an interrupt does not.
   */
  public static <T, R> List<R> run(List<T> tasks, int threads, Work<T, R> work, Runnable cancel)
      throws IOException {
    return run(tasks, threads, work, cancel, TIME_TO_STOP);
  }

  static <T, R> List<R> run(
      List<T> tasks, int threads, Work<T, R> work, Runnable cancel, Duration timeToStop)
      throws IOException {
    ExecutorService pool =
        Executors.newFixedThreadPool(Math.max(1, Math.min(threads, tasks.size())));
    try {
      return results(pool, tasks, work);
    } catch (IOException | RuntimeException | Error failure) {
      pool.shutdownNow();
      cancel.run();
      if (!awaitEnd(pool, timeToStop)) {
        throw new StuckTasksException(timeToStop, failure);
      }
      throw failure;
    } finally {
      pool.shutdownNow();
    }
  }

  private static <T, R> List<R> results(ExecutorService pool, List<T> tasks, Work<T, R> work)
      throws IOException {
    CompletionService<R> finished = new ExecutorCompletionService<>(pool);
    List<Future<R>> futures =
        tasks.stream().map(task -> finished.submit(() -> work.run(task))).toList();
    try {
      for (int i = 0; i < tasks.size(); i++) {
        finished.take().get();
      }
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
      }
      return results;
    } catch (InterruptedException e) {
      throw stopped();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e);
    }
  }

  public static void sleep(Duration time) throws InterruptedIOException {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw stopped();
    }
  }

  /** Tasks call this between batches, so that a cancelled one ends promptly. */
  public static void checkNotStopped() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw stopped();
    }
  }

  private static InterruptedIOException stopped() {
    return new InterruptedIOException("The run was stopped.");
  }

  // The caller deletes the tasks' files next, which must not race with a task still writing them.
  private static boolean awaitEnd(ExecutorService pool, Duration timeToStop) {
    try {
      return pool.awaitTermination(timeToStop.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      // The whole process is stopping, which is reported in place of any failure.
      Thread.currentThread().interrupt();
      return true;
    }
  }
}

package dev.ladle.run;

import java.io.IOException;
import java.io.InterruptedIOException;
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
    ExecutorService pool =
        Executors.newFixedThreadPool(Math.max(1, Math.min(threads, tasks.size())));
    CompletionService<R> finished = new ExecutorCompletionService<>(pool);
    List<Future<R>> futures =
        tasks.stream().map(task -> finished.submit(() -> work.run(task))).toList();
    boolean complete = false;
    try {
      for (int i = 0; i < tasks.size(); i++) {
        finished.take().get();
      }
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
      }
      complete = true;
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
    } finally {
      pool.shutdownNow();
      if (!complete) {
        cancel.run();
        awaitEnd(pool);
      }
    }
  }

  /** Called between batches, so that a cancelled task ends promptly. */
  public static void checkNotStopped() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw stopped();
    }
  }

  private static InterruptedIOException stopped() {
    return new InterruptedIOException("The run was stopped.");
  }

  // The caller deletes the tasks' files next, which must not race with a task still writing them.
  private static void awaitEnd(ExecutorService pool) {
    try {
      pool.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

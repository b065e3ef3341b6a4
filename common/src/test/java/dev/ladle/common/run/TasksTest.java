package dev.ladle.common.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class TasksTest {
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
  private final AtomicBoolean ended = new AtomicBoolean();

  @Test
  void resultsFollowTheTasksNotTheirFinishingOrder() throws IOException {
    List<Integer> results =
        Tasks.run(
            List.of(0, 1, 2),
            2,
            task -> {
              if (task == 0) {
                started.join();
              } else if (task == 2) {
                started.complete(true);
              }
              return task;
            });
    assertThat(results).containsExactly(0, 1, 2);
    assertThat(Tasks.run(List.<Integer>of(), 4, task -> task)).isEmpty();
  }

  @Test
  void theFirstFailureIsThrownOnceTheOthersHaveEnded() {
    IOException first = new IOException("first");
    Tasks.Work<Integer, Integer> work =
        task -> {
          if (task == 1) {
            started.join();
            throw first;
          }
          return failOnceCancelled();
        };
    assertThatThrownBy(() -> Tasks.run(List.of(0, 1), 2, work, () -> cancelled.complete(true)))
        .isSameAs(first);
    assertThat(ended).isTrue();
  }

  @Test
  void anInterruptStopsTheTasksAndWaitsForThem() {
    Thread caller = Thread.currentThread();
    Tasks.Work<Integer, Integer> work =
        task -> {
          caller.interrupt();
          return failOnceCancelled();
        };
    assertThatThrownBy(() -> Tasks.run(List.of(0), 1, work, () -> cancelled.complete(true)))
        .isInstanceOf(InterruptedIOException.class);
    assertThat(ended).isTrue();
  }

  @Test
  void aTaskThatWillNotStopIsReportedWithTheFirstFailure() {
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    IOException first = new IOException("the first failure");
    Tasks.Work<Integer, Boolean> work =
        task -> {
          if (task == 1) {
            started.join();
            throw first;
          }
          started.complete(true);
          return released.join();
        };

    assertThatThrownBy(() -> Tasks.run(List.of(0, 1), 2, work, () -> {}, Duration.ofMillis(50)))
        .isInstanceOf(StuckTasksException.class)
        .hasCause(first)
        .hasMessageContaining("the first failure");
    released.complete(true);
  }

  private int failOnceCancelled() {
    started.complete(true);
    cancelled.join();
    ended.set(true);
    throw new LadleException("a consequence");
  }

  @Test
  void aCloserClosesEverythingWhateverIsThrown() {
    List<String> closed = new ArrayList<>();
    Closer closer = new Closer();
    closer.<Closeable>add(() -> closed.add("opened first"));
    closer.<Closeable>add(
        () -> {
          throw new IOException("second");
        });
    closer.<Closeable>add(
        () -> {
          throw new LadleException("first");
        });

    assertThatThrownBy(closer::close)
        .hasMessage("first")
        .hasSuppressedException(new IOException("second"));
    assertThat(closed).containsExactly("opened first");
  }
}

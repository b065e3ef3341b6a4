package dev.ladle.common.run;

import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the threads of one piece of work are waiting for, so that a slow one can say so. */
public final class Waits {
  private static final InheritableThreadLocal<@Nullable Waits> OF_THREAD =
      new InheritableThreadLocal<>();

  private final Set<Wait> open = ConcurrentHashMap.newKeySet();

  /** One wait, which lasts until it is closed. */
  public static final class Wait implements AutoCloseable {
    private final @Nullable Waits all;
    private final Supplier<String> what;
    private final long since = System.nanoTime();

    private Wait(@Nullable Waits all, Supplier<String> what) {
      this.all = all;
      this.what = what;
    }

    public String what() {
      return what.get();
    }

    public Duration time() {
      return Duration.ofNanos(System.nanoTime() - since);
    }

    @Override
    public void close() {
      if (all != null) {
        all.open.remove(this);
      }
    }
  }

  /** {@code what} completes "waiting for". */
  public static Wait on(Supplier<String> what) {
    Waits all = OF_THREAD.get();
    Wait wait = new Wait(all, what);
    if (all != null) {
      all.open.add(wait);
    }
    return wait;
  }

  /** Takes the waits of this thread from now on, and of those that it starts. */
  public void follow() {
    OF_THREAD.set(this);
  }

  public static void stopFollowing() {
    OF_THREAD.remove();
  }

  public Optional<Wait> longest() {
    return open.stream().min(Comparator.comparingLong(wait -> wait.since));
  }
}

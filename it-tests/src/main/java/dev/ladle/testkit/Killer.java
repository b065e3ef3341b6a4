package dev.ladle.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Starts {@code bin/ladle} and ends it with SIGKILL, at a random moment after it has taken its
 * lock.
 */
public final class Killer {
  private final Location lock;
  private final Random random;
  private long workMillis = 1000;

  public Killer(Path lock, Random random) {
    this(new LocalLocation(lock), random);
  }

  public Killer(Location lock, Random random) {
    this.lock = lock;
    this.random = random;
  }

  /** False if the run finished first. */
  public boolean kill(List<Object> arguments) throws IOException, InterruptedException {
    double share = Math.sqrt(random.nextDouble());
    Ladle.Started run = Ladle.start(Map.of(), arguments);
    Process process = run.process();
    Instant started = Instant.now();
    while (!isLockedBy(process) && !process.waitFor(5, TimeUnit.MILLISECONDS)) {
      assertThat(Duration.between(started, Instant.now())).isLessThan(Duration.ofMinutes(2));
    }
    Instant locked = Instant.now();
    process.waitFor((long) (share * workMillis), TimeUnit.MILLISECONDS);
    process.destroyForcibly();
    Ladle.Run ended = run.finish();
    assertThat(ended.exitCode()).as(ended.err()).isIn(0, 128 + 9);
    // The moments follow the length of a run on this machine, so that its last steps are hit too.
    workMillis =
        ended.exitCode() == 0
            ? Duration.between(locked, Instant.now()).toMillis()
            : workMillis * 5 / 4;
    return ended.exitCode() != 0;
  }

  private boolean isLockedBy(Process process) {
    try {
      return lock.readText().startsWith("process " + process.pid() + " ");
    } catch (IOException notYet) {
      return false;
    }
  }
}

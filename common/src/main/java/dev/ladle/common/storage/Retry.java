package dev.ladle.common.storage;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;
import dev.ladle.common.run.Tasks;
import java.io.IOException;

/** Runs a call to a file system under a policy of retries. */
final class Retry {
  private Retry() {}

  static <P, T extends P> T get(RetryPolicy<P> policy, CheckedSupplier<T> step) throws IOException {
    try {
      return Failsafe.with(policy).get(step);
    } catch (FailsafeException e) {
      Tasks.checkNotStopped();
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }
}

package dev.ladle.extractor.source;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedSupplier;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import java.io.IOException;
import java.time.Duration;

/** Runs repeatable work again, on a new connection, when the last one was lost. */
public final class Retries {
  private Retries() {}

  public static <R> R run(Reporter reporter, CheckedSupplier<R> work) throws IOException {
    RetryPolicy<Object> policy =
        RetryPolicy.builder()
            .handleIf(failure -> failure instanceof SourceException source && source.isTransient())
            .withBackoff(Duration.ofMillis(500), Duration.ofSeconds(30), 4)
            .withMaxRetries(3)
            .onRetryScheduled(
                event ->
                    reporter.warning(
                        Warning.RETRY,
                        "Trying again on a new connection. "
                            + event.getLastException().getMessage()))
            .build();
    try {
      return Failsafe.with(policy).get(work);
    } catch (FailsafeException e) {
      Tasks.checkNotStopped();
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }
}

package dev.ladle.pipeline.run;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import java.util.List;

/** A gate has kept a period from being published. */
public final class GateException extends LadleException {
  GateException(SyncPeriod period, String cause, List<String> samples, String remedy) {
    super(
        period
            + " was not published, because "
            + cause
            + (samples.isEmpty() ? "" : ", such as " + String.join("; ", samples))
            + ". "
            + remedy
            + " The next run reads the same changes.");
  }
}

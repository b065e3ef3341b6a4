package dev.ladle.common.run;

import java.time.Duration;

/** A failure after which some tasks did not stop, and so may still hold connections and files. */
public final class StuckTasksException extends LadleException {
  StuckTasksException(Duration waited, Throwable failure) {
    super(
        (failure instanceof Exception cause
                ? Words.sentence(String.valueOf(cause.getMessage()))
                : failure + ".")
            + " Some tasks were still running "
            + waited.toSeconds()
            + " seconds after they were told to stop, so hidden working files may remain until the"
            + " next run. Check that the file system and the database answer.",
        failure);
    like(failure);
  }
}

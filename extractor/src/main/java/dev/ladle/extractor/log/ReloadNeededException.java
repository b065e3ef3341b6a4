package dev.ladle.extractor.log;

import dev.ladle.common.run.LadleException;

/** The log alone does not give a period's rows. The message is a clause that says why. */
public final class ReloadNeededException extends LadleException {
  public ReloadNeededException(String cause) {
    super(cause);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}

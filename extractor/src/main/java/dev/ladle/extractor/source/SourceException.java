package dev.ladle.extractor.source;

import dev.ladle.common.run.LadleException;

/** A failure that a database server or its driver reported. */
public abstract class SourceException extends LadleException {
  protected SourceException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns the server's or the driver's own words, without any password. */
  public abstract String said();
}

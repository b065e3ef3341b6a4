package dev.ladle.run;

/**
 * A failure of the machines rather than of the data, so a later run may keep what this one read.
 */
public final class PassingException extends LadleException {
  public PassingException(String message, Throwable cause) {
    super(message, cause);
  }
}

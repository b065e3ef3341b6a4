package dev.ladle.common.run;

/**
 * A failure of the machines rather than of the data, so a later run may keep what this one read.
 */
public final class TransientException extends LadleException {
  public TransientException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public boolean isTransient() {
    return true;
  }
}

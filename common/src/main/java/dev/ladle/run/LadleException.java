package dev.ladle.run;

/** A failure that the operator can act on. Its message gives the cause and the remedy. */
public class LadleException extends RuntimeException {
  public LadleException(String message) {
    super(message);
  }

  public LadleException(String message, Throwable cause) {
    super(message, cause);
  }
}

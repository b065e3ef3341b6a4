package dev.ladle.run;

/** The options are wrong in themselves, whatever the database and the files hold. */
public final class UsageException extends LadleException {
  public UsageException(String message) {
    super(message);
  }
}

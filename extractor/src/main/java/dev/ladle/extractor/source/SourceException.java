package dev.ladle.extractor.source;

import dev.ladle.common.run.LadleException;

/** A failure that a database server or its driver reported. */
public abstract class SourceException extends LadleException {
  protected SourceException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns the server's or the driver's own words, without any password. */
  public abstract String said();

  /** Returns the SQLSTATE, or an empty string. */
  public abstract String state();

  /**
   * True if it is known to be about the connection, the account or the statement, and so to quote
   * no row.
   */
  protected abstract boolean quotesNoValue();

  /** Returns a failure that says nothing of a row which the server may have quoted. */
  public static Throwable withoutValues(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SourceException source && !source.quotesNoValue()) {
        return new LadleException(
            "The source refused a statement with SQLSTATE %s. Its words are left out, since they"
                + " could quote a masked or excluded value. To see them, run the table's view,"
                + " filter or added columns in the source's own client.",
            source.state());
      }
    }
    return failure;
  }
}

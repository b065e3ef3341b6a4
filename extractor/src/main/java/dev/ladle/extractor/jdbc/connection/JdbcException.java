package dev.ladle.extractor.jdbc.connection;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceException;
import java.net.SocketTimeoutException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;

/** A failure that a server or its driver reported, put into words. */
public final class JdbcException extends SourceException {
  private final String said;
  private final String state;
  private final int code;
  private final boolean connectionLost;
  private final boolean isTransient;
  private final boolean denied;
  private final boolean quotesNoValue;
  private final boolean readTimeout;

  private JdbcException(String said, SQLException failure, Login login, Errors errors) {
    // A stack trace would print the original words, which may hold a password.
    super(
        errors.explain(failure, said, login),
        new SQLException(said, failure.getSQLState(), failure.getErrorCode()));
    this.said = said;
    state = Errors.state(failure);
    code = failure.getErrorCode();
    connectionLost = errors.isConnectionLost(failure);
    isTransient = errors.isTransient(failure);
    denied = errors.isDenied(failure);
    quotesNoValue = errors.quotesNoValue(failure);
    readTimeout = Errors.causes(failure).anyMatch(SocketTimeoutException.class::isInstance);
    as(errors.problem(failure, said));
  }

  static JdbcException of(SQLException reported, DriverLogin login, Errors errors) {
    // A batch repeats its statement with all values, and holds the cause next.
    SQLException failure =
        reported instanceof BatchUpdateException && reported.getNextException() != null
            ? reported.getNextException()
            : reported;
    Throwable words = failure;
    while (errors.isConnectionLost(failure) && words.getCause() != null) {
      words = words.getCause();
    }
    String first =
        requireNonNullElse(words.getMessage(), words.toString())
            .strip()
            .lines()
            .findFirst()
            .orElse("");
    return new JdbcException(
        login.redact(first).replaceFirst("^(ERROR|FATAL): ", "").replaceFirst("\\.$", ""),
        failure,
        login,
        errors);
  }

  @Override
  public String said() {
    return said;
  }

  @Override
  public String state() {
    return state;
  }

  /** Returns the database's own number for it. */
  public int code() {
    return code;
  }

  public boolean isConnectionLost() {
    return connectionLost;
  }

  @Override
  public boolean isTransient() {
    return isTransient;
  }

  public boolean isDenied() {
    return denied;
  }

  @Override
  protected boolean quotesNoValue() {
    return quotesNoValue;
  }

  /** True if the server sent nothing for too long, and so may still be at work. */
  boolean isReadTimeout() {
    return readTimeout;
  }
}

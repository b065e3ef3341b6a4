package dev.ladle.extractor.jdbc.connection;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Remedy;
import dev.ladle.extractor.source.SourceException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.stream.Stream;

/** A failure that a server or its driver reported, put into words with its remedy. */
public final class JdbcException extends SourceException {
  private final String state;
  private final String said;
  private final boolean connectionLost;
  private final boolean isTransient;

  private JdbcException(String said, SQLException failure, JdbcLogin login, Dialect dialect) {
    // A stack trace would print the original words, which may hold a password.

    super(
        explain(said, failure, login, dialect),
        new SQLException(said, failure.getSQLState(), failure.getErrorCode()));
    this.said = said;
    state = requireNonNullElse(failure.getSQLState(), "");
    connectionLost = isConnectionLost(failure);
    isTransient = connectionLost || state.startsWith("40") || dialect.isInterruption(state);
  }

  public static JdbcException of(SQLException reported, JdbcLogin login, Dialect dialect) {
    // A batch repeats its statement with all values, and holds the cause next.

    SQLException failure =
        reported instanceof BatchUpdateException && reported.getNextException() != null
            ? reported.getNextException()
            : reported;
    Throwable words = failure;
    while (isConnectionLost(failure) && words.getCause() != null) {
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
        dialect);
  }

  private static boolean isConnectionLost(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    // The first is a refusal and the second a broken protocol, so neither passes with time.

    return !state.equals("08004")
        && !state.equals("08P01")
        && (state.startsWith("08")
            || failure instanceof SQLRecoverableException
            || failure instanceof SQLTransientConnectionException
            || Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(
                    cause ->
                        cause instanceof SocketException
                            || cause instanceof SocketTimeoutException
                            || cause instanceof EOFException));
  }

  private static String explain(
      String said, SQLException failure, JdbcLogin login, Dialect dialect) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    String server = login.product() + " at " + login.address();
    if (state.startsWith("28") || state.equals("08004")) {
      return server
          + " refused the login: "
          + said
          + ". Check --username, the password and --connect.";
    }
    if (isConnectionLost(failure)) {
      return "Cannot reach "
          + server
          + ": "
          + said
          + ". Check the host and port in --connect, and that the server is running.";
    }
    return login.product()
        + " said: "
        + said
        + ". "
        + dialect
            .remedy(state, said)
            .orElse(
                state.startsWith("42")
                    ? Remedy.firstOffered(
                        "Check the SQL in --where or --query, the names, and the account's rights.",
                        "Check the SQL in --where, the names, and the account's rights.",
                        "Check the names, and the account's rights.")
                    : "Remove the cause and run again.");
  }

  @Override
  public String state() {
    return state;
  }

  public boolean isConnectionLost() {
    return connectionLost;
  }

  @Override
  public boolean isTransient() {
    return isTransient;
  }

  @Override
  public String said() {
    return said;
  }
}

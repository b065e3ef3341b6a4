package dev.ladle.extractor.jdbc.connection;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.run.Problem;
import dev.ladle.extractor.source.Login;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a database's errors mean. This class goes by the standard's SQLSTATE. */
public class Errors {
  protected static String state(SQLException failure) {
    return requireNonNullElse(failure.getSQLState(), "");
  }

  protected static Stream<Throwable> causes(SQLException failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
  }

  public boolean isConnectionLost(SQLException failure) {
    String state = state(failure);
    // The first is a refusal and the second a broken protocol, so neither passes with time.
    return !state.equals("08004")
        && !state.equals("08P01")
        && (state.startsWith("08")
            || failure instanceof SQLRecoverableException
            || failure instanceof SQLTransientConnectionException
            || causes(failure)
                .anyMatch(
                    cause ->
                        cause instanceof SocketException
                            || cause instanceof SocketTimeoutException
                            || cause instanceof EOFException));
  }

  /** True if the same statement may well succeed on a new connection. */
  public boolean isTransient(SQLException failure) {
    return isConnectionLost(failure) || state(failure).startsWith("40");
  }

  /** True if the statement itself is refused, whatever its values. */
  public boolean isDenied(SQLException failure) {
    return state(failure).startsWith("42");
  }

  /** True if it is known to be about the connection, the account or the statement. */
  public boolean quotesNoValue(SQLException failure) {
    return isTransient(failure) || state(failure).matches("(08|28|3D|3F|42|53|55|57).*");
  }

  /** Returns the message. {@code said} is the server's own, without any password. */
  public String explain(SQLException failure, String said, Login login) {
    String server = login.product() + " at " + login.address();
    if (isLoginRefused(failure)) {
      return server
          + " refused the login: "
          + said
          + ". Check --username, the password and --connect.";
    }
    if (isConnectionLost(failure) && problem(failure, said) == null) {
      return "Cannot reach "
          + server
          + ": "
          + said
          + ". Check the host and port in --connect, and that the server is running.";
    }
    return login.product()
        + " said: "
        + said
        + "."
        + (problem(failure, said) != null
            ? ""
            : " " + remedy(failure, said).orElse("Remove the cause and run again."));
  }

  protected boolean isLoginRefused(SQLException failure) {
    return state(failure).startsWith("28") || state(failure).equals("08004");
  }

  /** Returns a remedy that suits every command. */
  protected Optional<String> remedy(SQLException failure, String said) {
    return Optional.empty();
  }

  public @Nullable Problem problem(SQLException failure, String said) {
    return state(failure).startsWith("42") && remedy(failure, said).isEmpty()
        ? Problem.BAD_SQL
        : null;
  }
}

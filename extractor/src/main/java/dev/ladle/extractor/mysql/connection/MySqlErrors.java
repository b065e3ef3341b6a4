package dev.ladle.extractor.mysql.connection;

import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import dev.ladle.common.run.Problem;
import dev.ladle.extractor.jdbc.connection.Errors;
import dev.ladle.extractor.source.Login;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What MySQL's errors mean. It gives many of them the general SQLSTATE, so they go by number. */
public final class MySqlErrors extends Errors {
  public static final int LOCK_WAIT_TIMEOUT = 1205;

  private static final Set<Integer> INTERRUPTED = Set.of(1053, 1213, 1317, 1927, 3169, 4031);
  private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227, 1345);
  private static final Set<Integer> TOO_MANY_CONNECTIONS = Set.of(1040, 1203, 1226);
  private static final Set<Integer> ABOUT_STATEMENT =
      Set.of(1046, 1049, 1064, LOCK_WAIT_TIMEOUT, 1236, 1305, 1356, 1412, 1524, 1582, 1969, 3024);
  private static final int PACKET_TOO_LARGE = 1153;
  private static final int PLUGIN_NOT_LOADED = 1524;

  // In the middle of a result, the driver reports a broken socket as a general error.
  @Override
  public boolean isConnectionLost(SQLException failure) {
    return causes(failure).anyMatch(IOException.class::isInstance)
        || failure instanceof SQLTransientConnectionException
        || state(failure).startsWith("08");
  }

  @Override
  public boolean isTransient(SQLException failure) {
    return (isConnectionLost(failure) && failure.getErrorCode() != PACKET_TOO_LARGE)
        || INTERRUPTED.contains(failure.getErrorCode());
  }

  @Override
  public boolean isDenied(SQLException failure) {
    return DENIED.contains(failure.getErrorCode());
  }

  // MySQL files a few errors about values under syntax.
  @Override
  public boolean quotesNoValue(SQLException failure) {
    int code = failure.getErrorCode();
    return isTransient(failure)
        || isConnectionLost(failure)
        || isDenied(failure)
        || TOO_MANY_CONNECTIONS.contains(code)
        || ABOUT_STATEMENT.contains(code)
        || state(failure).matches("(28|42S).*");
  }

  @Override
  protected boolean isLoginRefused(SQLException failure) {
    return failure.getErrorCode() == 1045 || failure.getErrorCode() == 1698;
  }

  @Override
  public String explain(SQLException failure, String said, Login login) {
    String server = "MySQL at " + login.address();
    if (failure.getErrorCode() == PLUGIN_NOT_LOADED) {
      return server
          + " refused the login: "
          + said
          + ". Check --username; if it is right, the account needs a plugin that the server has on,"
          + " such as caching_sha2_password.";
    }
    if (said.contains("Public Key Retrieval")) {
      return server
          + " will not take this password without TLS. Remove useSSL=false from --connect, or add"
          + " allowPublicKeyRetrieval=true.";
    }
    if (failure.getErrorCode() == PACKET_TOO_LARGE || failure instanceof PacketTooBigException) {
      return "A row is larger than MySQL's max_allowed_packet. Raise that on the server, and"
          + " maxAllowedPacket in --connect if it is set there.";
    }
    if (causes(failure).anyMatch(SocketTimeoutException.class::isInstance)
        && said.startsWith("Read")) {
      return server
          + " stopped answering. Check the server and the network; if the query is only slow, raise"
          + " socketTimeout in --connect (milliseconds).";
    }
    if (causes(failure).anyMatch(EOFException.class::isInstance)
        || said.startsWith("Connection reset")) {
      return server
          + " closed the connection. Check whether the server restarted, or something there kills"
          + " long queries.";
    }
    return super.explain(failure, said, login);
  }

  @Override
  protected Optional<String> remedy(SQLException failure, String said) {
    return Optional.ofNullable(
        isDenied(failure)
            ? "Check the name, and GRANT the account that privilege."
            : switch (failure.getErrorCode()) {
              case 1046, 1049 -> "Check the database at the end of --connect.";
              case 1060 -> "Give each column of the query a name of its own, with AS.";
              case 1412 -> "The table was rebuilt during the read. Run again.";
              case 1969, 3024 ->
                  "Ladle lifts the session's time limit, so look for a hint in the query, or a"
                      + " proxy, that sets one.";
              default -> null;
            });
  }

  @Override
  public @Nullable Problem problem(SQLException failure, String said) {
    return TOO_MANY_CONNECTIONS.contains(failure.getErrorCode())
        ? Problem.TOO_MANY_CONNECTIONS
        : switch (failure.getErrorCode()) {
          case 1146 -> Problem.NO_SUCH_TABLE;
          case 1054, 1064, 1305 -> Problem.BAD_SQL;
          default -> null;
        };
  }
}

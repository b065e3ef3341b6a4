package dev.ladle.extractor.mysql.connection;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import dev.ladle.common.run.Remedy;
import dev.ladle.extractor.source.SourceException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** A failure that the server or the driver reported, put into words with its remedy. */
public final class MySqlException extends SourceException {
  private static final Set<Integer> INTERRUPTED = Set.of(1053, 1213, 1317, 1927, 3169, 4031);
  private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227, 1345);

  private static final Set<Integer> TOO_MANY_CONNECTIONS = Set.of(1040, 1203, 1226);
  private static final Set<Integer> ABOUT_STATEMENT =
      Set.of(1046, 1049, 1064, 1205, 1236, 1305, 1356, 1412, 1524, 1582, 1969, 3024);
  private static final int PACKET_TOO_LARGE = 1153;
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int PLUGIN_NOT_LOADED = 1524;

  private final int code;
  private final boolean isTransient;
  private final boolean connectionLost;
  private final boolean readTimeout;
  private final String said;
  private final String state;

  private MySqlException(String said, String server, SQLException failure, Throwable cause) {
    super(explain(failure, said, server), cause);
    this.said = said;
    state = requireNonNullElse(failure.getSQLState(), "");
    connectionLost = isConnectionFailure(failure);
    readTimeout = root(failure) instanceof SocketTimeoutException;
    code = failure.getErrorCode();
    isTransient = (connectionLost && code != PACKET_TOO_LARGE) || INTERRUPTED.contains(code);
  }

  public static MySqlException of(SQLException failure, MySqlLogin login) {
    String said = login.redact(gist(failure));
    // A stack trace would print the original words.
    Throwable cause = said.equals(gist(failure)) ? failure : new SQLException(said);
    return new MySqlException(said, login.address(), failure, cause);
  }

  private static boolean isConnectionFailure(SQLException failure) {
    // In the middle of a result, the driver reports a broken socket as a general error.
    return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(cause -> cause instanceof IOException)
        || failure instanceof SQLTransientConnectionException
        || requireNonNullElse(failure.getSQLState(), "").startsWith("08");
  }

  private static Throwable root(SQLException failure) {
    Throwable root = failure;
    while (isConnectionFailure(failure) && root.getCause() != null) {
      root = root.getCause();
    }
    return root;
  }

  private static String gist(SQLException failure) {
    Throwable root = root(failure);
    return requireNonNullElse(root.getMessage(), root.toString())
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("\\.$", "");
  }

  private static String explain(SQLException failure, String said, String server) {
    int code = failure.getErrorCode();
    if (code == 1045 || code == 1698) {
      return "MySQL at "
          + server
          + " refused the login: "
          + said
          + ". Check --username and the password.";
    }
    if (code == PLUGIN_NOT_LOADED) {
      return "MySQL at "
          + server
          + " refused the login: "
          + said
          + ". Check --username; if it is right, the account needs a plugin that the server has on,"
          + " such as caching_sha2_password.";
    }
    if (said.contains("Public Key Retrieval")) {
      return "MySQL at "
          + server
          + " will not take this password without TLS. Remove useSSL=false from --connect, or add"
          + " allowPublicKeyRetrieval=true.";
    }
    if (TOO_MANY_CONNECTIONS.contains(code)) {
      return "MySQL said: "
          + said
          + ". "
          + Remedy.firstOffered("Lower -m, or raise", "Raise")
          + " the limit.";
    }
    if (code == PACKET_TOO_LARGE || failure instanceof PacketTooBigException) {
      return "A row is larger than MySQL's max_allowed_packet. Raise that on the server, and"
          + " maxAllowedPacket in --connect if it is set there.";
    }
    if (root(failure) instanceof SocketTimeoutException && said.startsWith("Read")) {
      return "MySQL at "
          + server
          + " stopped answering. Check the server and the network; if the query is only slow, raise"
          + " socketTimeout in --connect (milliseconds).";
    }
    if (root(failure) instanceof EOFException || said.startsWith("Connection reset")) {
      return "MySQL at "
          + server
          + " closed the connection. Check whether the server restarted, or something there kills"
          + " long queries.";
    }
    if (isConnectionFailure(failure)) {
      return "Cannot reach MySQL at "
          + server
          + ": "
          + said
          + ". Check the host and port in --connect, and that the server is running.";
    }
    return "MySQL said: " + said + ". " + remedy(code);
  }

  private static String remedy(int code) {
    if (DENIED.contains(code)) {
      return "Check the name, and GRANT the account that privilege.";
    }
    return switch (code) {
      case 1046, 1049 -> "Check the database at the end of --connect.";
      case 1146 ->
          "Check "
              + Remedy.firstOffered("--table", "the table's name")
              + ", and the database at the end of --connect.";
      case 1054, 1064, 1305 ->
          Remedy.firstOffered(
              "Check the SQL in --where or --query.",
              "Check the SQL in --where.",
              "Check the SQL in --query.",
              "Check that the table still has the columns in question.");
      case 1060 -> "Give each column of the query a name of its own, with AS.";
      case 1412 -> "The table was rebuilt during the read. Run again.";
      case 1969, 3024 ->
          "Ladle lifts the session's time limit, so look for a hint in the query, or a proxy, that"
              + " sets one.";
      default -> "Remove the cause and run again.";
    };
  }

  public int code() {
    return code;
  }

  /** True if the same statement may well succeed on a new connection. */
  @Override
  public boolean isTransient() {
    return isTransient;
  }

  public boolean isLockWaitTimeout() {
    return code == LOCK_WAIT_TIMEOUT;
  }

  public boolean isDenied() {
    return DENIED.contains(code);
  }

  @Override
  public String said() {
    return said;
  }

  public boolean isConnectionLost() {
    return connectionLost;
  }

  /** True if the server sent nothing for too long, and so may still be at work. */
  boolean isReadTimeout() {
    return readTimeout;
  }

  @Override
  public String state() {
    return state;
  }

  // MySQL gives many errors the general state, and files a few about values under syntax.
  @Override
  protected boolean quotesNoValue() {
    return isTransient
        || connectionLost
        || isDenied()
        || TOO_MANY_CONNECTIONS.contains(code)
        || ABOUT_STATEMENT.contains(code)
        || state.startsWith("28")
        || state.startsWith("42S");
  }
}

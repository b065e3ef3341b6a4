package dev.ladle.extractor.postgres;

import dev.ladle.common.run.Problem;
import dev.ladle.extractor.jdbc.connection.Errors;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What PostgreSQL's errors mean. */
final class PostgresErrors extends Errors {
  private static final Set<String> INTERRUPTED = Set.of("57P01", "57P02", "57P03", "57014");

  @Override
  public boolean isTransient(SQLException failure) {
    return super.isTransient(failure) || INTERRUPTED.contains(state(failure));
  }

  @Override
  public @Nullable Problem problem(SQLException failure, String said) {
    return state(failure).equals("53300")
        ? Problem.TOO_MANY_CONNECTIONS
        : super.problem(failure, said);
  }

  @Override
  protected Optional<String> remedy(SQLException failure, String said) {
    return Optional.ofNullable(
        switch (state(failure)) {
          case "42501" ->
              said.contains("row-level security")
                  ? "A copy under row-level security could lack rows with no sign of it. Give the"
                      + " account BYPASSRLS, or use the table's owner."
                  : "Check the name, and GRANT the account that privilege.";
          case "3D000" -> "Check the database at the end of --connect.";
          case "40001" ->
              said.contains("recovery")
                  ? "On the standby, turn hot_standby_feedback on or raise"
                      + " max_standby_streaming_delay."
                  : null;
          case "22021", "22P05" ->
              "The database holds text that is not valid in its encoding. Correct it, or copy a"
                  + " view that makes it bytea with convert_to.";
          case "22023", "42704" ->
              said.contains("snapshot")
                  ? "The connection that held the readers' snapshot has ended. Run again."
                  : null;
          default -> null;
        });
  }
}

package dev.ladle.extractor.jdbc;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.ResultReader;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What all databases that are reached through a {@link JdbcPool} do alike. */
public abstract class JdbcSource implements SourceDatabase {
  // A server that answers so quickly is in the same data centre, where the network is no limit.
  private static final Duration NEAR = Duration.ofMillis(3);
  private static final long FEW_BYTES = 1 << 20;

  protected final JdbcPool pool;
  private final String address;

  protected JdbcSource(JdbcPool pool, String address) {
    this.pool = pool;
    this.address = address;
  }

  @Override
  public final String address() {
    return address;
  }

  @Override
  public final boolean isWorthSending(long bytes) {
    return bytes <= FEW_BYTES || pool.quickestAnswer().compareTo(NEAR) < 0;
  }

  @Override
  public final Login login() {
    return pool.login();
  }

  /**
   * A query runs in a transaction, where it streams. Other statements run outside one, which some
   * of them require.
   */
  @Override
  public final OptionalLong execute(String statement, ResultReader results) throws IOException {
    try (JdbcSession session = pool.session()) {
      session.discardAfterUse();
      session.keepServersSettings();
      boolean query = statement.matches("(?is)[\\s(]*(select|with|values|table)\\b.*");
      for (String setting : pool.dialect().beforeUsersStatement()) {
        session.execute(setting);
      }
      session.use(
          connection -> {
            connection.setAutoCommit(!query);
            return true;
          });
      OptionalLong changed = session.run(statement, results);
      if (query) {
        session.commit();
      }
      return changed;
    }
  }

  @Override
  public @Nullable String show(ResultSet row, int column) throws SQLException {
    return switch (row.getMetaData().getColumnType(column)) {
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          Optional.ofNullable(row.getBytes(column))
              .map(HexFormat.ofDelimiter(" ")::formatHex)
              .orElse(null);
      default -> row.getString(column);
    };
  }

  @Override
  public final void releaseIdle() {
    pool.releaseIdle();
  }

  @Override
  public final void abortInterrupted() {
    JdbcSession.abortInterrupted();
  }

  @Override
  public final void close() {
    pool.close();
  }
}

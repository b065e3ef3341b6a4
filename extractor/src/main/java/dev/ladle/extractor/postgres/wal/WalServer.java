package dev.ladle.extractor.postgres.wal;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.RowMapper;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a server says about its log. */
public final class WalServer {
  /** Runs a query whose result is small. */
  public interface Selector {
    Batch select(RowMapping mapping, String from) throws IOException;
  }

  private static final String STATE =
      """
      SELECT current_setting('server_version_num')::int >= 140000, current_setting('wal_level') = 'logical', pg_is_in_recovery(),
        EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)
          OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER')),
        quote_ident(current_user),
        (SELECT system_identifier FROM pg_control_system()) || '/' || (SELECT oid FROM pg_database WHERE datname = current_database())\
      """;

  private record State(
      boolean recent,
      boolean logical,
      boolean standby,
      boolean mayReplicate,
      String account,
      String id) {}

  final JdbcPool database;
  final SourceMetadata metadata;

  final String settings;
  final Selector selector;
  final Reporter reporter;

  /** Tells its database from any other. */
  final String id;

  private final State state;

  /** {@code settings} make the log's values print as a read's do. */
  public WalServer(
      JdbcPool database,
      SourceMetadata metadata,
      String settings,
      Selector selector,
      Reporter reporter) {
    this.database = database;
    this.metadata = metadata;

    this.settings = settings;
    this.selector = selector;
    this.reporter = reporter;
    state =
        database.one(
            Sql.of(STATE),
            row ->
                new State(
                    row.getBoolean(1),
                    row.getBoolean(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getString(5),
                    row.getString(6)));
    id = state.id;
  }

  void check() {
    if (!state.recent || state.standby) {
      throw new LadleException(
          "--changes wal needs a primary server of PostgreSQL 14 or later, and %s is %s. Use a"
              + " --check-column there.",
          database.login(), state.standby ? "a standby" : "older");
    }
    List<String> remedies = new ArrayList<>();
    if (!state.logical) {
      remedies.add("ALTER SYSTEM SET wal_level = logical, and restart the server");
    }
    if (!state.mayReplicate) {
      remedies.add("ALTER ROLE " + state.account + " REPLICATION");
    }
    if (!remedies.isEmpty()) {
      throw new LadleException(
          "--changes wal cannot use the log of %s as it is. To correct that: %s;",
          database.login(), String.join("; ", remedies));
    }
  }

  /** In the query, each question mark stands for a text. */
  <T> List<T> list(String query, RowMapper<T> mapper, Object... texts) {
    return database.list(Sql.of(query.replace("?", Sql.INLINE_MARK), texts), mapper);
  }

  List<String> texts(String query, Object... texts) {
    return list(query, row -> row.getString(1), texts);
  }

  void commit(String statement) throws IOException {
    database.retrying(
        session -> {
          session.execute(statement);
          session.commit();
          return true;
        });
  }
}

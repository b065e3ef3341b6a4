package dev.ladle.extractor.postgres;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.jdbc.JdbcSource;
import dev.ladle.extractor.jdbc.connection.JdbcLogin;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.postgres.wal.Wal;
import dev.ladle.extractor.postgres.wal.WalServer;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.SnapshotExport;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Splitter;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.extractor.split.SplitSizes;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** PostgreSQL 12 or later as a source. */
public final class PostgresSource extends JdbcSource implements SnapshotExport {
  private static final int OLDEST_VERSION = 12;
  private static final Pattern HOSTS =
      Pattern.compile("(jdbc:postgresql://)([^/?]*,[^/?]*)(.*)", Pattern.DOTALL);

  private final PostgresMetadata metadata;
  private final PostgresDialect dialect;
  private final Reporter reporter;
  private @Nullable WalServer wal;
  private final PostgresWatermarks watermarks;

  private PostgresSource(
      JdbcPool pool, PostgresDialect dialect, String address, Reporter reporter) {
    super(pool, address);
    this.dialect = dialect;
    this.reporter = reporter;
    int version =
        pool.ask(
            session ->
                session.use(connection -> connection.getMetaData().getDatabaseMajorVersion()));
    if (version < OLDEST_VERSION) {
      throw new LadleException(
          "This server is PostgreSQL %s, and Ladle's own reader needs %s. Read it through plain"
              + " JDBC, with --connection-manager GenericJdbcManager.",
          version, OLDEST_VERSION);
    }
    metadata = new PostgresMetadata(pool, dialect, reporter);
    watermarks = new PostgresWatermarks(pool, metadata);
  }

  public static PostgresSource connect(JdbcLogin login, int maxConnections, Reporter reporter) {
    PostgresDialect dialect = new PostgresDialect();
    JdbcPool pool = new JdbcPool(oneHost(login, reporter), dialect, maxConnections, reporter);
    try {
      return new PostgresSource(pool, dialect, login.address(), reporter);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }

  /**
   * The driver chooses among several hosts. A run keeps to that one, because its watermark and its
   * reads must meet the same server.
   */
  private static JdbcLogin oneHost(JdbcLogin login, Reporter reporter) {
    Matcher url = HOSTS.matcher(login.url());
    if (!url.matches()) {
      return login;
    }
    try (JdbcPool any = new JdbcPool(login, new PostgresDialect(), 1, reporter)) {
      return login.withUrl(
          url.group(1)
              + any.ask(
                  session ->
                      session.use(
                          connection ->
                              connection
                                  .unwrap(BaseConnection.class)
                                  .getQueryExecutor()
                                  .getHostSpec()
                                  .toString()))
              + url.group(3));
    }
  }

  @Override
  public SourceMetadata metadata() {
    return metadata;
  }

  /** Each connection has its own snapshot of a foreign table. */
  @Override
  public Isolation isolation(Relation relation) {
    return relation.kind() == Relation.Kind.TABLE ? Isolation.STATEMENT : Isolation.WHOLE_READ;
  }

  @Override
  public Splitter splitter(int readers, long maxRowsPerSecond) {
    return new PostgresSplitter(pool, metadata, new SplitSizes(readers, maxRowsPerSecond));
  }

  @Override
  public <R> R read(Reporter reporter, Tasks.Work<Reader, R> work) throws IOException {
    return pool.retrying(
        reporter, session -> work.run(new CopyReader(pool.dialect(), session, null)));
  }

  @Override
  public <R> R read(String snapshot, Reporter reporter, Tasks.Work<Reader, R> work)
      throws IOException {
    return pool.retrying(
        reporter, session -> work.run(new CopyReader(pool.dialect(), session, snapshot)));
  }

  /**
   * It takes no lock on a table: readers that came later could queue behind an ALTER that waits for
   * it.
   */
  @Override
  public Snapshot exportSnapshot() throws IOException {
    JdbcSession session = pool.session();
    try {
      session.execute(PostgresDialect.BEGIN_SNAPSHOT);
      String id =
          session.list(Sql.of("SELECT pg_export_snapshot()"), 0, row -> row.getString(1)).get(0);
      return new Snapshot() {
        @Override
        public String id() {
          return id;
        }

        @Override
        public void close() {
          session.close();
        }
      };
    } catch (IOException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public SharedSnapshot sharedSnapshot(Relation relation, int readers, Reporter reporter)
      throws IOException {
    Snapshot snapshot = exportSnapshot();
    return new SharedSnapshot() {
      @Override
      public int readers() {
        return readers;
      }

      @Override
      public <R> R read(Tasks.Work<Reader, R> work) throws IOException {
        return PostgresSource.this.read(snapshot.id(), reporter, work);
      }

      @Override
      public void close() {
        snapshot.close();
      }
    };
  }

  @Override
  public TableWatch watch(Relation relation) {
    return new PostgresStorage(pool).watch(relation);
  }

  /** Asks PostgreSQL only if the read changed a value of the key. */
  @Override
  public void checkKeyCollisions(Selection rows, List<SourceColumn> key, ValueLosses losses) {
    if (key.stream().noneMatch(column -> losses.touch(column.name()))) {
      return;
    }
    String stored =
        key.stream()
            .map(
                column ->
                    !losses.touch(column.name())
                        ? column.sql()
                        : column.type().isDate()
                            ? "CASE WHEN "
                                + column.sql()
                                + " < '0001-01-02' THEN '-infinity' WHEN "
                                + column.sql()
                                + " >= '9999-12-31' THEN 'infinity' ELSE "
                                + column.sql()
                                + " END"
                            : "NULLIF(" + column.sql() + ", 'NaN')")
            .collect(joining(", "));
    if (!pool.list(
            rows.select("1").then(" GROUP BY " + stored + " HAVING COUNT(*) > 1 LIMIT 1"),
            row -> true)
        .isEmpty()) {
      throw new LadleException(
              "Two keys of %s would be stored as one, because the files have no place for infinity"
                  + " or NaN in column %s.",
              rows.relation().name(),
              key.stream().map(SourceColumn::name).filter(losses::touch).collect(joining(" and ")))
          .as(Problem.KEY_COLLISION, "PostgreSQL");
    }
  }

  @Override
  public synchronized ChangeLog changeLog(LogCache cache) {
    if (wal == null) {

      wal = new WalServer(pool, metadata, dialect.sessionSettings(), this::select, reporter);
    }
    return new Wal(wal, cache, null, false);
  }

  /** Returns the few rows of a query, as a read of a table would give them. */
  private Batch select(RowMapping mapping, String from) throws IOException {
    Sql query =
        Sql.of(
            mapping.columns().stream()
                .map(WireForm::select)
                .collect(joining(", ", "SELECT ", " FROM " + from)));
    return read(
        reporter,
        reader -> {
          Batch rows = new Batch(mapping.schema());
          reader.read(List.of(query), mapping, rows, bytes -> {});
          return rows;
        });
  }

  @Override
  public Watermarks watermarks() {
    return watermarks;
  }

  @Override
  public Checksums checksums() {
    return new PostgresChecksums(
        pool, this, new PostgresSplitter(pool, metadata, new SplitSizes(1, 0)));
  }

  @Override
  public Exporter exporter(ExportMode mode, Reporter reporter) {
    return new PostgresExporter(pool, metadata, mode, reporter);
  }
}

package dev.ladle.extractor.jdbc;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.connection.JdbcLogin;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.export.JdbcExporter;
import dev.ladle.extractor.jdbc.read.JdbcChecksums;
import dev.ladle.extractor.jdbc.read.JdbcMetadata;
import dev.ladle.extractor.jdbc.read.JdbcReader;
import dev.ladle.extractor.jdbc.read.JdbcSplitter;
import dev.ladle.extractor.jdbc.read.ServerClock;
import dev.ladle.extractor.jdbc.window.JdbcWatermarks;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.extractor.split.SplitSizes;
import java.io.IOException;
import java.io.Reader;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Any database, through what JDBC and standard SQL offer. */
public final class PlainSource extends JdbcSource {
  private final Reporter reporter;
  private final ServerClock clock;
  private final JdbcMetadata metadata;
  private final AtomicBoolean warned = new AtomicBoolean();

  public PlainSource(JdbcLogin login, Dialect dialect, int maxConnections, Reporter reporter) {
    super(new JdbcPool(login, dialect, maxConnections, reporter), login.address());
    this.reporter = reporter;
    try {
      clock = new ServerClock(pool);
      metadata = new JdbcMetadata(pool, clock, reporter);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
    if (!dialect.isTested()) {
      reporter.warning(
          Warning.UNTESTED_DATABASE,
          "Ladle's SQL and types for this database follow its maker's manual, and are not tested on"
              + " a real server. Compare a first copy with the table before you rely on it.");
    }
  }

  @Override
  public SourceMetadata metadata() {
    return metadata;
  }

  @Override
  public Isolation isolation(Relation relation) {
    return Isolation.UNKNOWN;
  }

  @Override
  public JdbcSplitter splitter(int readers, long maxRowsPerSecond) {
    return new JdbcSplitter(pool, metadata, new SplitSizes(readers, maxRowsPerSecond));
  }

  @Override
  public <R> R read(Reporter ofRead, Tasks.Work<Reader, R> work) throws IOException {
    warnOnce();
    return pool.retrying(ofRead, session -> work.run(new JdbcReader(pool, session)));
  }

  private void warnOnce() {
    if (!warned.getAndSet(true)) {
      reporter.warning(
          Warning.NO_GUARANTEE,
          "Ladle reads %s through plain JDBC, which hides open transactions, replication delay, and"
              + " that a table was truncated or swapped. Splits see different moments, a sync"
              + " misses a row that commits later than its lookback, and ladle verify, which finds"
              + " such rows, fetches every row.",
          pool.login().product());
    }
  }

  /** Standard SQL shares no snapshot, so one serializable transaction reads everything. */
  @Override
  public SharedSnapshot sharedSnapshot(Relation relation, int readers, Reporter ofRead)
      throws IOException {
    warnOnce();
    ofRead.warning(
        Warning.ONE_READER,
        "--consistent reads %s in one serializable transaction, on one connection. In some"
            + " databases that holds off writers until it ends.",
        relation.name());
    JdbcSession session = pool.session();
    session.discardAfterUse();
    try {
      session.keepServersSettings();
      session.use(
          connection -> {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            return true;
          });
      session.rollback();
    } catch (IOException | RuntimeException e) {
      session.close();
      throw e;
    }
    return new SharedSnapshot() {
      @Override
      public int readers() {
        return 1;
      }

      @Override
      public <R> R read(Tasks.Work<Reader, R> work) throws IOException {
        return work.run(new JdbcReader(pool, session));
      }

      @Override
      public void close() {
        session.close();
      }
    };
  }

  @Override
  public TableWatch watch(Relation relation) {
    return () -> false;
  }

  @Override
  public void checkKeyCollisions(Selection rows, List<SourceColumn> key, ValueLosses losses) {
    for (SourceColumn column : key) {
      if (losses.touch(column.name())) {
        throw new LadleException(
                "The key column %s of %s has values that cannot be stored exactly, so two rows"
                    + " could get the same key.",
                column.name(), rows.relation().name())
            .as(Problem.INEXACT_KEY);
      }
    }
  }

  @Override
  public Watermarks watermarks() {
    return new JdbcWatermarks(pool, clock);
  }

  @Override
  public Checksums checksums() {
    return new JdbcChecksums(pool, this, splitter(1, 0));
  }

  @Override
  public Exporter exporter(ExportMode mode, Reporter ofExport) {
    return new JdbcExporter(pool, metadata, metadata.target(mode), mode, ofExport);
  }
}

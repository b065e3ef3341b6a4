package dev.ladle.extractor.source;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An open database server. Its methods may be called from several threads. */
public interface SourceDatabase extends AutoCloseable {
  /** Reads splits on one connection. */
  interface Reader {
    /** Adds each row to {@code batch}, and then calls the listener, which may empty the batch. */
    ValueLosses read(List<Sql> splits, RowMapping mapping, Batch batch, RowListener listener)
        throws IOException;
  }

  /** Is told about how many bytes the row that was just added holds. */
  interface RowListener {
    void added(long bytes) throws IOException;
  }

  /** Readers that all see the table at one moment. */
  interface SharedSnapshot extends AutoCloseable {
    int readers();

    /** No more than {@link #readers} threads may call this at once. */
    <R> R read(Tasks.Work<Reader, R> work) throws IOException;

    @Override
    void close();
  }

  /** Notices that a table was truncated or swapped between the statements of one read. */
  interface TableWatch extends AutoCloseable {
    /** True if the table may have been replaced. It may be called once. */
    boolean sawReplacement() throws IOException;

    @Override
    default void close() {}
  }

  /** How much of a read sees one moment, unless {@link #sharedSnapshot} is used. */
  enum Isolation {
    /** Not even one statement is sure to. */
    UNKNOWN,
    STATEMENT,
    /** All of it, through {@link SnapshotExport}. */
    WHOLE_READ
  }

  default Isolation isolation(Relation relation) {
    return Isolation.STATEMENT;
  }

  /** True if having it send so many bytes of rows costs less than having it hash them. */
  default boolean isWorthSending(long bytes) {
    return false;
  }

  /** Returns the login for the one host that answered. */
  Login login();

  /** Returns the URL's first host, which names the server whichever host answered. */
  String address();

  SourceMetadata metadata();

  /** {@code maxRowsPerSecond} is 0 for no limit. A slower read gets smaller splits. */
  Splitter splitter(int readers, long maxRowsPerSecond);

  /** Runs repeatable work, and runs it again on a new connection if the last one was lost. */
  <R> R read(Reporter reporter, Tasks.Work<Reader, R> work) throws IOException;

  /** The snapshot may have fewer readers than were asked for, and then warns. */
  SharedSnapshot sharedSnapshot(Relation relation, int readers, Reporter reporter)
      throws IOException;

  TableWatch watch(Relation relation) throws IOException;

  /** Fails if values that a read could not keep exactly would give two rows the same key. */
  void checkKeyCollisions(Selection rows, List<SourceColumn> key, ValueLosses losses);

  Watermarks watermarks();

  Checksums checksums();

  Exporter exporter(ExportMode mode, Reporter reporter);

  /** Runs the user's statement, and returns how many rows it changed, if it reports that. */
  OptionalLong execute(String statement, ResultReader results) throws IOException;

  /** Returns a value of such a statement's result as text, or null for NULL. */
  @Nullable String show(ResultSet row, int column) throws SQLException;

  /** Closes the connections that are not in use, before readers elsewhere open their own. */
  void releaseIdle();

  /** Ends the statements of interrupted threads, because a socket read ignores an interrupt. */
  void abortInterrupted();

  @Override
  void close();

  /** Returns the server's log of changes, or fails if Ladle cannot read one from this database. */
  default ChangeLog changeLog(LogCache cache) {
    throw new LadleException(
        "--changes binlog and --changes wal read the logs of MySQL, MariaDB and PostgreSQL, and not"
            + " that of %s. Use a --check-column.",
        login().product());
  }
}

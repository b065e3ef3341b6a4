package dev.ladle.extractor.source;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import java.io.IOException;

/** A database in which any connection, on any machine, can join a snapshot without a lock. */
public interface SnapshotExport {
  /** A snapshot that others can join until it is closed. */
  interface Snapshot extends AutoCloseable {
    String id();

    @Override
    void close();
  }

  Snapshot exportSnapshot() throws IOException;

  /**
   * Runs repeatable work in a snapshot, and runs it again on a new connection if the last one was
   * lost.
   */
  <R> R read(String snapshot, Reporter reporter, Tasks.Work<SourceDatabase.Reader, R> work)
      throws IOException;
}

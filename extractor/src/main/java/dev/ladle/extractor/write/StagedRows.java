package dev.ladle.extractor.write;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceException;
import java.io.IOException;
import java.io.InterruptedIOException;

/** The last step of an export through a staging table, and what its failures mean. */
public final class StagedRows {
  private StagedRows() {}

  /**
   * Copies the rows to the target and deletes them. It returns false if their number was not the
   * expected one.
   */
  public interface Move {
    boolean run() throws IOException;
  }

  public static void move(
      Relation staging, Relation target, long rows, Move move, ExportRun.Commit commit)
      throws IOException {
    try {
      if (!move.run()) {
        throw new LadleException(
            "Something else is using %s, which did not hold just the %s of this export. Give each"
                + " export a staging table of its own.",
            staging.name(), Words.count(rows, "row"));
      }
    } catch (LadleException e) {
      throw new LadleException(e.getMessage() + " " + afterFailure(target), e);
    }
    try {
      commit.run();
    } catch (SourceException | InterruptedIOException e) {
      throw new LadleException(
          e,
          "%s The rows reached %s if %s is empty, and otherwise none did.",
          e.getMessage(),
          target.name(),
          staging.name());
    }
  }

  public static String afterFailure(Relation target) {
    return (target.isTransactional()
            ? target.name() + " is untouched; run"
            : "Check " + target.name() + ", then run")
        + " again with --clear-staging-table.";
  }
}

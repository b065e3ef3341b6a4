package dev.ladle.pipeline.verify;

import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.ScratchWriter;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Audit;
import java.io.IOException;
import java.time.Duration;
import java.time.OffsetDateTime;

/** Compares one turn of a snapshot that has yet to be published with its source. */
public record Auditor(Verifier verifier, AuditRequest request) {
  /**
   * What differs, in working files.
   *
   * @param rows the source's, where the snapshot lacks them or has them otherwise
   * @param gone the keys that the source lacks, unless such rows are kept
   * @param unwanted the keys of the rows that meet {@code --delete-when} in the source
   */
  public record Found(Audit audit, Dataset rows, Dataset gone, Dataset unwanted) {
    public long count() {
      return rows.rows() + gone.rows() + unwanted.rows();
    }
  }

  /**
   * Compares the turn that is due.
   *
   * @param pendingFrom rows with a later stamp are left to the next night
   * @param deletesAreLater whether this run has just seen every key, so that a row which is gone
   *     now went after that
   */
  public Found run(
      MergeBase snapshot, OffsetDateTime pendingFrom, boolean deletesAreLater, Location directory)
      throws IOException {
    SourceTable table = verifier.table();
    ComparedColumns columns =
        ComparedColumns.ofRows(table, snapshot.data().schema(), snapshot.rules(), table.source());
    ScratchSpace scratch =
        new ScratchSpace(directory, snapshot.data().format(), verifier.context());
    Comparison comparison = new Comparison(snapshot, columns, verifier.reading(), scratch);
    long stored = comparison.stored().rows();
    AuditTurn turn =
        AuditTurn.of(comparison.buckets(request.share().of(stored) < stored), request, stored);

    try (ScratchWriter rows = scratch.collect(columns.table().schema(), columns.key());
        ScratchWriter gone = scratch.collectKeys(columns);
        ScratchWriter unwanted = scratch.collectKeys(columns)) {
      Differences differences =
          new Differences(
              columns,
              snapshot.rules(),
              new VerifyOptions(Duration.ZERO, deletesAreLater),
              new Differences.Corrections(rows::add, gone::add, unwanted::add));
      Verification found =
          differences.verification(
              comparison.run(turn.shards(), new PendingRowFilter(pendingFrom), differences));
      return new Found(
          turn.audit().found(found.rows(), 0, 0), rows.finish(), gone.finish(), unwanted.finish());
    }
  }
}

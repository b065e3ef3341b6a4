package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.ValuePrinter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts findings under the snapshot's delete policy, keeps a few, and passes on what would correct
 * them.
 */
final class Differences implements Findings {
  private static final int SAMPLES_OF_A_KIND = 10;

  /**
   * Where the source's rows go that the snapshot should have, and the snapshot's that are gone or
   * unwanted.
   */
  record Corrections(RowSink rows, RowSink gone, RowSink unwanted) {
    static final Corrections NONE = new Corrections(RowSink.NONE, RowSink.NONE, RowSink.NONE);
  }

  private final ComparedColumns columns;
  private final boolean keepsDeleted;
  private final VerifyOptions options;
  private final Corrections corrections;
  private final Map<String, Long> byColumn = new LinkedHashMap<>();
  private final List<Verification.Sample> samples = new ArrayList<>();
  private long missing;
  private long extra;
  private long different;
  private long kept;
  private long deletedLater;

  Differences(
      ComparedColumns columns, MergeRules rules, VerifyOptions options, Corrections corrections) {
    this.options = options;
    this.columns = columns;
    this.keepsDeleted = rules.whenMissing() == WhenMissing.KEEP;
    this.corrections = corrections;
  }

  boolean keepsDeleted() {
    return keepsDeleted;
  }

  @Override
  public void missing(Batch source, int row) throws IOException {
    sample("missing", missing++, source, row, List.of());
    corrections.rows.add(source, row);
  }

  @Override
  public void different(Batch source, int row, List<String> names) throws IOException {
    sample("different", different++, source, row, names);
    names.forEach(name -> byColumn.merge(name, 1L, Long::sum));
    corrections.rows.add(source, row);
  }

  @Override
  public void gone(Batch stored, int row) throws IOException {
    if (keepsDeleted) {
      kept++;
    } else if (options.deletesAreLater()) {
      deletedLater++;
    } else {
      sample("extra", extra++, stored, row, List.of());
      corrections.gone.add(stored, row);
    }
  }

  @Override
  public void unwanted(Batch stored, int row) throws IOException {
    sample("extra", extra++, stored, row, List.of());
    corrections.unwanted.add(stored, row);
  }

  private void sample(String kind, long earlier, Batch rows, int row, List<String> names) {
    if (earlier < SAMPLES_OF_A_KIND) {
      samples.add(
          new Verification.Sample(
              kind,
              ValuePrinter.describe(
                  new Key(
                          rows.schema(),
                          columns.key().isEmpty() ? columns.compared() : columns.key())
                      .of(rows),
                  row),
              names));
    }
  }

  Verification verification(ComparisonCounts counts) {
    return new Verification(
        counts.stored.sum(),
        missing,
        extra,
        different,
        new Verification.Pending(
            counts.changed.sum() + deletedLater, kept + counts.unasked.sum(), counts.marked.sum()),
        counts.fetched.sum(),
        byColumn,
        columns.skipped(),
        samples);
  }
}

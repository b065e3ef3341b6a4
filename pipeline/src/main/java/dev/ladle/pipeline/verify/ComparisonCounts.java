package dev.ladle.pipeline.verify;

import java.io.Serializable;
import java.util.concurrent.atomic.LongAdder;

/** What a comparison counts beside its {@link Findings}. Any thread may add. */
final class ComparisonCounts implements Serializable {
  /** The snapshot's rows, without past versions. */
  final LongAdder stored = new LongAdder();

  /** Rows that differ and have a stamp after the window. */
  final LongAdder changed = new LongAdder();

  /** Marked rows that the source does not have. */
  final LongAdder marked = new LongAdder();

  /** Rows of shards that were not found. */
  final LongAdder unasked = new LongAdder();

  /** Rows of differing buckets that were read from the source. */
  final LongAdder fetched = new LongAdder();

  void add(ComparisonCounts others) {
    stored.add(others.stored.sum());
    changed.add(others.changed.sum());
    marked.add(others.marked.sum());
    unasked.add(others.unasked.sum());
    fetched.add(others.fetched.sum());
  }
}

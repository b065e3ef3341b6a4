package dev.ladle.extractor.source;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A division of one table's keys that the source and Java can both follow. */
public interface Buckets {
  int count();

  /** Returns the bucket by row number, for one thread. It is quickest in key order. */
  IntUnaryOperator of(Batch rows);

  /**
   * Returns short statements whose rows hold a bucket's number, and then aggregates over part of
   * it.
   */
  List<Sql> aggregate(Selection rows, String aggregates);

  /** Returns conditions, each for a short read, that together select the rows of these buckets. */
  List<Sql> select(BitSet buckets);

  /** Returns the same buckets, with statements that reach only those from one up to another. */
  Buckets slice(int from, int to);

  /**
   * Returns the same buckets for a task that only sorts rows into them, and so needs no statements.
   */
  default Buckets withoutStatements() {
    return this;
  }
}

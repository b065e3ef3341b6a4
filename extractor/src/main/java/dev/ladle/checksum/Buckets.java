package dev.ladle.checksum;

import dev.ladle.extract.Selection;
import dev.ladle.mysql.Sql;
import dev.ladle.rows.Batch;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A division of one table's keys that MySQL and Java can both follow. */
public interface Buckets {
  int count();

  /** The bucket by row number, for one thread that goes through the rows in key order. */
  IntUnaryOperator of(Batch rows);

  /**
   * Short statements whose rows hold a bucket's number and then the aggregates over a part of it.
   */
  List<Sql> aggregate(Selection rows, String aggregates);

  /** Conditions, each for a short read, that together select the rows of these buckets. */
  List<Sql> select(BitSet buckets);
}

package dev.ladle.common.rows;

/**
 * A change that is applied to rows a batch at a time. One that is given to a read task must be a
 * record of plain values, because the task may be sent to a cluster.
 */
public interface BatchTransform {

  default Schema schema(Schema input) {
    return input;
  }

  /**
   * Returns as many rows, in the same order. The result may share columns with the input, which is
   * left unchanged.
   */
  Batch apply(Batch input);
}

package dev.ladle.it.simulation;

import java.time.Instant;

/**
 * One state of a row.
 *
 * @param version rises with every write to the table, and so tells all states apart
 * @param stamp null for none
 */
record Row(int id, int version, Instant stamp) {
  boolean isBefore(Instant end) {
    return stamp == null || stamp.isBefore(end);
  }
}

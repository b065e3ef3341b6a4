package dev.ladle.extractor.mysql.types;

import dev.ladle.common.rows.Vector;

/** Adds one value, as MySQL's binary protocol sent it, to a vector. */
interface Decoder {
  /** A zero or impossible date is added as NULL. */
  void add(WireValue wire, Vector into);
}

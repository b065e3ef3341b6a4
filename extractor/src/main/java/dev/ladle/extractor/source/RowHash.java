package dev.ladle.extractor.source;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.schema.Sql;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.function.IntToLongFunction;

/** One hash of some columns, as SQL for the server's rows and as code for stored rows. */
public interface RowHash {
  Sql sql();

  /** Returns the hash by row number, for use by one thread. */
  IntToLongFunction of(Batch rows);

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.ladle.common.format;

import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An open data file. */
public interface DataFileReader extends BatchReader {
  Schema schema();

  /** Returns the row count, if the file states one. */
  default OptionalLong rows() {
    return OptionalLong.empty();
  }

  /** Returns the zone in which another writer meant its INT96 values to be shown, if known. */
  default @Nullable String int96Zone() {
    return null;
  }

  /** Returns the detected format with the settings that this file states, such as its codec. */
  default FileFormat refine(FileFormat detected) {
    return detected;
  }
}

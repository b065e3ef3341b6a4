package dev.ladle.formats;

import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import java.util.List;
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

  /** Returns the columns that no type of ours holds. A nested one is given as JSON. */
  default List<String> shownAsText() {
    return List.of();
  }

  /** Tells a file that holds more than Ladle can take from one that may be damaged. */
  static LadleException unreadable(Location file, String format, Exception cause) {
    return cause instanceof ArithmeticException
            || (cause instanceof LadleException && cause.getCause() == null)
        ? new LadleException(
            cause,
            "Ladle cannot take all that the %s file %s holds: %s. Copy its rows with the tool that"
                + " wrote it, in a form that Ladle reads.",
            format,
            file,
            Storage.reason(cause).replace("long overflow", "a time lies beyond the year 294247"))
        : new LadleException(
            cause,
            "Cannot read %s as %s: %s. If the file is damaged, restore it.",
            file,
            format,
            Storage.reason(cause));
  }
}

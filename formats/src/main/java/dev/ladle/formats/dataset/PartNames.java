package dev.ladle.formats.dataset;

import dev.ladle.formats.FileFormat;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** The prefixes of data files' names. */
public final class PartNames {
  public static final String IMPORTED_TEXT = "part-m-";
  public static final String MERGED_TEXT = "part-r-";

  private PartNames() {}

  /** Readers cache files by name, so a replaced partition must not reuse one. */
  public static String unique() {
    return "part-" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()) + "-";
  }

  /** Text keeps the names that scripts written for Sqoop look for. */
  public static String of(FileFormat format, String textPrefix) {
    return format.usesSqoopFileNames() ? textPrefix : unique();
  }
}

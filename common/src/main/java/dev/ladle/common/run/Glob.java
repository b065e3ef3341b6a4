package dev.ladle.common.run;

import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * Names in which {@code *} stands for any text and {@code ?} for one character. Case does not
 * count.
 */
public final class Glob {
  private Glob() {}

  public static boolean isPattern(String text) {
    return text.contains("*") || text.contains("?");
  }

  public static boolean matches(String pattern, String name) {
    return FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE);
  }
}

package dev.ladle.it.publish;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;

/** Hears nothing. */
final class Quiet implements Reporter {
  @Override
  public void notice(String message) {}

  @Override
  public void warning(Warning code, String message) {}

  @Override
  public Progress progress(String phase, long expectedRows) {
    return rows -> {};
  }
}

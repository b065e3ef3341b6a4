package dev.ladle.pipeline.verify;

import java.time.Duration;

/**
 * Which differences a verification attributes to later changes in the source.
 *
 * @param lookback how far the next night will reach back
 * @param deletesAreLater whether this run has just seen every key in the source, so that a row
 *     which is gone now went after that
 */
public record VerifyOptions(Duration lookback, boolean deletesAreLater) {
  public static final VerifyOptions USUAL = new VerifyOptions(Duration.ofMinutes(10), false);
}

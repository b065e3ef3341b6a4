package dev.ladle.verify;

import java.time.Duration;

/**
 * What a verification may put down to later changes in MySQL.
 *
 * @param lookback how far the next night will reach back
 * @param deletesAreLater whether this run has just seen every key in MySQL, so that a row which is
 *     gone now went after that
 */
public record Leeway(Duration lookback, boolean deletesAreLater) {
  public static final Leeway USUAL = new Leeway(Duration.ofMinutes(10), false);
}

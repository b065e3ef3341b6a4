package dev.ladle.testkit;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** Stands at an instant, but for the nanoseconds that set each reading after the one before. */
public final class StandingClock extends Clock {
  private static final AtomicLong READINGS = new AtomicLong();

  private final Instant instant;
  private final ZoneId zone;

  public StandingClock(Instant instant) {
    this(instant, ZoneOffset.UTC);
  }

  private StandingClock(Instant instant, ZoneId zone) {
    this.instant = instant;
    this.zone = zone;
  }

  @Override
  public ZoneId getZone() {
    return zone;
  }

  @Override
  public Clock withZone(ZoneId other) {
    return new StandingClock(instant, other);
  }

  @Override
  public Instant instant() {
    return instant.plusNanos(READINGS.incrementAndGet());
  }
}

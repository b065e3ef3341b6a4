package dev.ladle.pipeline.changes;

import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Which days to read.
 *
 * @param day null for yesterday
 * @param zone null for that of the latest snapshot, or else the server's
 */
public record Timing(
    @Nullable LocalDate day,
    @Nullable ZoneId zone,
    Duration lookback,
    boolean force,
    boolean full) {}

package dev.ladle.extractor.source;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out which changes a read can see, and writes the conditions that select them. */
public interface Watermarks {
  /** An earlier stamp stands for none, as MySQL's zero does in any zone. */
  Instant FIRST_STAMP = Instant.parse("1970-01-02T00:00:00Z");

  /** Conditions and queries on a table's check columns. */
  interface Stamps {
    /** Selects the rows with any stamp in {@code [from, to)}. A null bound is open. */
    Sql between(Zone.@Nullable Moment from, Zone.@Nullable Moment to);

    /** Selects the rows whose stamps are all NULL or zero, and so fall in no window. */
    Sql unstamped();

    /** Returns the latest stamp before {@code limit}, or 1970 if there is none. */
    Instant newest(Selection rows, Zone.Moment limit);

    Outliers countOutliers(Selection rows, Zone.Moment future);

    /** Returns the earliest stamp in {@code [from, to)} that an open transaction has written. */
    Optional<Instant> earliestUncommitted(
        Selection rows, List<SourceColumn> columns, Zone.Moment from, Zone.Moment to)
        throws IOException;

    /** Without an index on each check column, every window scans the whole table. */
    void warnIfUnindexed(Relation relation, Reporter reporter);

    /** Tells a first load if the zone of the stamps is only an assumption. */
    default void warnIfZoneIsAssumed(Reporter reporter) {}
  }

  /** How many rows have no stamp, and how many have one in the future. */
  record Outliers(long unstamped, long future) {}

  /** Conditions and queries on a column that grows with each new row. Its values travel as text. */
  interface Counter {
    Optional<String> greatest(Selection rows);

    Sql above(String value);

    Sql atMost(String value);

    /** Returns how far a date or time lies ahead of the server's clock. A past one is negative. */
    long secondsUntil(String value);
  }

  /** Returns the earlier of the server's clock and this host's, so no window closes too early. */
  Instant clock();

  Watermark measure(Clock host, Reporter reporter) throws IOException;

  /** Describes those of the watermark's writers that are still open. */
  List<String> openWriters(Watermark measured);

  Stamps stamps(CheckColumns checks);

  /** The column holds numbers, dates or times. */
  Counter counter(SourceColumn column);
}

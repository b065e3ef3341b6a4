package dev.ladle.extractor.jdbc.window;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.read.ServerClock;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * The watermark of a database that shows only its clock. The lookback alone guards against late
 * commits.
 */
public record JdbcWatermarks(JdbcPool database, ServerClock server) implements Watermarks {
  @Override
  public Instant clock() {
    return Watermark.earlier(server.now(), Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  @Override
  public Watermark measure(Clock host, Reporter reporter) {
    Instant clock = Watermark.clock(server.now(), host, database.login().product(), reporter);
    return new Watermark(clock, clock, null, Map.of(), false, false);
  }

  @Override
  public List<String> openWriters(Watermark measured) {
    return List.of();
  }

  @Override
  public Stamps stamps(CheckColumns checks) {
    return new JdbcStamps(database, checks);
  }

  @Override
  public Counter counter(SourceColumn column) {
    return new JdbcCounter(database, column, server.zone(), server::now);
  }
}

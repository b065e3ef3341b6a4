package dev.ladle.cli.command;

import dev.ladle.common.run.MemoryBudget;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import java.time.Clock;
import java.util.Map;

/**
 * The machine that a command runs on, and what it can reach.
 *
 * @param clock decides which periods have ended
 * @param fileSystems the roots of those that neither Hadoop nor S3 provides, by scheme
 */
public record Host(
    Clock clock, MemoryBudget memory, Map<String, Location> fileSystems, Connections sources) {
  /** Opens a source database. */
  public interface Connections {
    SourceDatabase connect(Login login, int most, Reporter reporter);
  }

  public static Host thisMachine(Clock clock) {
    return new Host(clock, MemoryBudget.ofThisMachine(), Map.of(), Sources::connect);
  }
}

package dev.ladle.extractor.schema;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns that say when a row last changed. Their values are the row's stamps. */
public record CheckColumns(List<SourceColumn> columns, @Nullable Unit unit, Zone zone) {
  /** What an integer stamp counts since 1970. */
  public enum Unit {
    SECONDS,
    MILLIS
  }

  public CheckColumns {
    for (SourceColumn column : columns) {
      boolean integer = column.type().family() == SourceType.Family.INTEGER;
      if (integer ? unit == null : !column.type().isDate()) {
        throw new LadleException(
            "--check-column "
                + column.name()
                + " is "
                + column.type()
                + ". "
                + (integer
                    ? "Say what it counts with --check-unit seconds or millis."
                    : "Choose a DATETIME, TIMESTAMP or DATE column, or an integer one with"
                        + " --check-unit."));
      }
    }
    if (unit != null && columns.stream().allMatch(column -> column.type().isDate())) {
      throw new UsageException(
          "--check-unit applies to an integer --check-column, and there is none. Leave it out.");
    }
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Fails unless the zone is known well enough to say which day each stamp falls on. */
  public CheckColumns requireDays() {
    columns.stream()
        .filter(CheckColumns::holdsInstants)
        .forEach(column -> zone.require("it decides on which day " + column.name() + " falls"));
    return this;
  }

  /**
   * True if the source fills a column with its own wall clock, whatever zone the days are cut in.
   */
  public boolean followsServersWallClock() {
    return columns.stream()
        .anyMatch(
            column -> !holdsInstants(column) && column.stamping() != SourceColumn.Stamping.NEVER);
  }

  public static boolean holdsInstants(SourceColumn column) {
    return column.type().family() == SourceType.Family.TIMESTAMP || !column.type().isDate();
  }

  public CheckColumns only(SourceColumn column) {
    return new CheckColumns(List.of(column), column.type().isDate() ? null : unit, zone);
  }
}

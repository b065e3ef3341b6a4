package dev.ladle.partition;

import static java.util.Objects.requireNonNull;

import dev.ladle.storage.Location;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a partition was made from.
 *
 * @param inputs the directories that were merged
 * @param source the table that was read, if one was
 * @param window the part of it that was read
 * @param day the partition's place in a table that {@code sync} keeps
 */
public record Provenance(
    String command,
    Instant startedAt,
    Instant finishedAt,
    List<String> inputs,
    @Nullable Source source,
    @Nullable Window window,
    @Nullable Day day) {

  /**
   * A table and the settings that decide what its copy holds. The host is left out on purpose.
   *
   * @param selected the columns asked for; empty means all
   * @param mysqlTypes each copied column's type in MySQL, by name
   * @param timeZone absent if the server's zone had no sure name and none was needed
   */
  public record Source(
      String database,
      String table,
      @Nullable String filter,
      List<String> selected,
      Map<String, String> mysqlTypes,
      List<String> key,
      List<String> checkColumns,
      @Nullable String checkUnit,
      @Nullable String timeZone,
      String timestamps) {}

  /**
   * The check values that a read covered.
   *
   * @param from inclusive; absent for no bound
   * @param to exclusive; absent for no bound
   * @param completeUntil every change stamped before this is held; the next window starts here
   */
  public record Window(
      @Nullable OffsetDateTime from,
      @Nullable OffsetDateTime to,
      @Nullable OffsetDateTime completeUntil) {}

  /** {@code open} is true if the day had not ended when it was read. */
  public record Day(LocalDate date, boolean open, String partitionColumn, String dtFormat) {}

  public Provenance {
    requireNonNull(command, "command");
    inputs = List.copyOf(inputs);
  }

  /** For a run that read only files, and is finishing now. */
  public static Provenance ofFiles(String command, Instant startedAt, List<Location> inputs) {
    return new Provenance(
        command,
        startedAt,
        Instant.now(),
        inputs.stream().map(Location::toString).toList(),
        null,
        null,
        null);
  }
}

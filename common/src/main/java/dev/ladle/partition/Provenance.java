package dev.ladle.partition;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.storage.Location;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a partition was made from. Each part is absent where it does not apply.
 *
 * @param inputs the directories that were merged
 * @param day the partition's place in a table that {@code sync} keeps
 */
public record Provenance(
    String command,
    Instant startedAt,
    Instant finishedAt,
    List<String> inputs,
    @Nullable Source source,
    @Nullable Window window,
    @Nullable Day day,
    @Nullable Merging merging) {
  /**
   * A table and the settings that decide what its copy holds. The host is left out on purpose.
   *
   * @param selected the columns asked for; empty means all
   * @param mysqlTypes each copied column's type in MySQL, by name
   * @param timeZone absent if the server's zone had no sure name and none was needed
   * @param shardColumn set if the database and table are patterns, or there are several servers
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
      String timestamps,
      @Nullable String shardColumn) {}

  /**
   * The check values that a read covered.
   *
   * @param from inclusive; absent for no bound
   * @param to exclusive; absent for no bound
   * @param completeUntil every change stamped before this is held; the next window starts here
   * @param nextLastValue the {@code --last-value} for the next incremental import
   * @param jobRun the run of a saved job that made this read
   */
  public record Window(
      @Nullable OffsetDateTime from,
      @Nullable OffsetDateTime to,
      @Nullable OffsetDateTime completeUntil,
      Consistency consistency,
      @Nullable String nextLastValue,
      @Nullable String jobRun) {}

  /** Whether a read saw the table at one moment, or each split at its own. */
  public enum Consistency {
    ONE_MOMENT,
    PER_SPLIT
  }

  /** {@code open} is true if the day had not ended when it was read. */
  public record Day(LocalDate date, boolean open, String partitionColumn, String dtFormat) {}

  /**
   * The rules under which rows were merged, as far as later runs must know them.
   *
   * @param whenMissing keep, delete or mark
   * @param addedColumns the columns that merges made, which no input supplies
   * @param history the day on which the newest versions begin
   */
  public record Merging(
      Map<String, String> rules,
      String whenMissing,
      Map<String, String> marks,
      @Nullable String deleteWhen,
      @Nullable String changeColumn,
      @Nullable String stampColumn,
      @Nullable LocalDate history,
      List<String> addedColumns) {
    public static final Merging PLAIN =
        new Merging(Map.of(), "keep", Map.of(), null, null, null, null, List.of());

    /** These columns, under the other's rules for values and for missing rows. */
    public Merging withPolicyOf(Merging other) {
      return new Merging(
          other.rules,
          other.whenMissing,
          marks,
          other.deleteWhen,
          changeColumn,
          stampColumn,
          history,
          addedColumns);
    }
  }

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
        null,
        null);
  }

  public Provenance withRead(@Nullable Source table, @Nullable Window read) {
    return new Provenance(command, startedAt, finishedAt, inputs, table, read, day, merging);
  }

  public Provenance withDay(@Nullable Day other) {
    return new Provenance(command, startedAt, finishedAt, inputs, source, window, other, merging);
  }

  public Provenance withMerging(Merging other) {
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        inputs,
        source,
        window,
        day,
        other.equals(Merging.PLAIN) ? null : other);
  }

  public Merging mergingOrPlain() {
    return requireNonNullElse(merging, Merging.PLAIN);
  }
}

package dev.ladle.common.manifest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.annotations.SerializedName;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.storage.Location;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a partition was made from. Each part is absent where it does not apply.
 *
 * @param inputs the directories that were merged
 * @param editedAt when {@code update} or {@code delete} last rewrote its files
 * @param day the partition's place in a table that {@code sync} keeps
 */
public record Provenance(
    String command,
    Instant startedAt,
    Instant finishedAt,
    @Nullable Instant editedAt,
    List<String> inputs,
    @Nullable Source source,
    @Nullable Window window,
    @Nullable Day day,
    @Nullable MergeRules merging) {
  /**
   * A table and the settings that decide what its copy holds. The host is left out on purpose.
   *
   * @param selected the columns asked for; empty means all
   * @param mysqlTypes each copied column's type in MySQL, by name
   * @param timeZone absent if the server's zone had no sure name and none was needed
   * @param shardColumn set if the database and table are patterns, or there are several servers
   * @param versions by shard, or under an empty name for a single table
   * @param maxLengths the most characters that Hive shows of some columns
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
      @Nullable String shardColumn,
      @Nullable Map<String, TableVersion> versions,
      @Nullable Map<String, Long> maxLengths) {
    public Source withVersions(Map<String, TableVersion> others) {
      return new Source(
          database,
          table,
          filter,
          selected,
          mysqlTypes,
          key,
          checkColumns,
          checkUnit,
          timeZone,
          timestamps,
          shardColumn,
          others,
          maxLengths);
    }

    public Source withMaxLengths(Map<String, Long> others) {
      return new Source(
          database,
          table,
          filter,
          selected,
          mysqlTypes,
          key,
          checkColumns,
          checkUnit,
          timeZone,
          timestamps,
          shardColumn,
          versions,
          others.isEmpty() ? null : others);
    }

    public LengthCheck lengthCheck() {
      return new LengthCheck(requireNonNullElse(maxLengths, Map.of()));
    }
  }

  /**
   * The check values that a read covered.
   *
   * @param from inclusive; absent for no bound
   * @param to exclusive; absent for no bound
   * @param completeUntil every change stamped before this is held; the next window starts here
   * @param heldBackBy why that is earlier than {@code to}
   * @param nextLastValue the {@code --last-value} for the next incremental import
   * @param jobRun the run of a saved job that made this read
   */
  public record Window(
      @Nullable OffsetDateTime from,
      @Nullable OffsetDateTime to,
      @Nullable OffsetDateTime completeUntil,
      @Nullable String heldBackBy,
      Consistency consistency,
      @Nullable String nextLastValue,
      @Nullable String jobRun) {}

  /** Whether a read saw the table at one moment, or each split at its own. */
  public enum Consistency {
    ONE_MOMENT,
    PER_SPLIT
  }

  /**
   * A partition's place in its table.
   *
   * @param open true if the day had not ended when it was read
   * @param lastRebuild the last day on which the snapshot began again without the rows of the one
   *     before
   */
  public record Day(
      LocalDate date,
      boolean open,
      String partitionColumn,
      String dtFormat,
      @SerializedName("freshStart") @Nullable LocalDate lastRebuild) {}

  public Provenance {
    requireNonNull(command, "it has no provenance.command");
    inputs = List.copyOf(requireNonNull(inputs, "it has no provenance.inputs"));
  }

  /** Describes a run that read only files and is finishing now. */
  public static Provenance ofFiles(String command, Instant startedAt, List<Location> inputs) {
    return new Provenance(
        command,
        startedAt,
        Instant.now(),
        null,
        inputs.stream().map(Location::toString).toList(),
        null,
        null,
        null,
        null);
  }

  public Provenance withRead(@Nullable Source table, @Nullable Window read) {
    return new Provenance(
        command, startedAt, finishedAt, editedAt, inputs, table, read, day, merging);
  }

  public Provenance withDay(@Nullable Day other) {
    return new Provenance(
        command, startedAt, finishedAt, editedAt, inputs, source, window, other, merging);
  }

  public Provenance withMerging(MergeRules other) {
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        editedAt,
        inputs,
        source,
        window,
        day,
        other.equals(MergeRules.PLAIN) ? null : other);
  }

  public MergeRules rules() {
    return requireNonNullElse(merging, MergeRules.PLAIN);
  }

  public Provenance editedNow() {
    return new Provenance(
        command, startedAt, finishedAt, Instant.now(), inputs, source, window, day, merging);
  }

  /**
   * Returns the window's watermark, but no later than the run's start. Release 0.1.0 recorded a
   * later one when MySQL's clock was ahead.
   */
  public Optional<OffsetDateTime> completeUntil() {
    return Optional.ofNullable(window)
        .map(Window::completeUntil)
        .map(
            claimed ->
                claimed.toInstant().isAfter(startedAt)
                    ? startedAt.truncatedTo(ChronoUnit.SECONDS).atOffset(claimed.getOffset())
                    : claimed);
  }
}

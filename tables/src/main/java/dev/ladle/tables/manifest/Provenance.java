package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.Consistency;
import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.storage.Location;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a partition was made from. Each part is absent where it does not apply.
 *
 * @param inputs the directories that were merged
 * @param editedAt when {@code update} or {@code delete} last rewrote its files
 * @param erasedAt when {@code erase} last did, which also changes all that it was made from
 * @param day the partition's place in a table that {@code sync} keeps
 */
public record Provenance(
    String command,
    Instant startedAt,
    Instant finishedAt,
    @Nullable Instant editedAt,
    @Nullable Instant erasedAt,
    List<String> inputs,
    @Nullable Source source,
    @Nullable Window window,
    @Nullable Day day,
    @Nullable MergeRules merging,
    @Nullable Replay replay) {
  /**
   * A table and the settings that decide what its copy holds. The host is left out on purpose.
   *
   * @param selected the columns asked for; empty means all
   * @param mysqlTypes each copied column's type in MySQL, by name
   * @param timeZone absent if the server's zone had no sure name and none was needed
   * @param shardColumn set if the database and table are patterns, or there are several servers
   * @param versions by shard, or under an empty name for a single table
   * @param maxLengths the most characters that Hive shows of some columns
   * @param allColumns the source's own names in its order, if some column is masked or excluded
   * @param settings the options that the next night takes over unless it is given others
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
      @Nullable Map<String, Long> maxLengths,
      @Nullable ColumnChoices columnChoices,
      @Nullable List<String> allColumns,
      @Nullable Map<String, List<String>> settings) {
    public Source {
      if (settings != null) {
        settings.values().forEach(values -> values.forEach(Objects::requireNonNull));
      }
    }

    public Source withSettings(Map<String, List<String>> others) {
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
          maxLengths,
          columnChoices,
          allColumns,
          others);
    }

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
          maxLengths,
          columnChoices,
          allColumns,
          settings);
    }

    public Source withChoices(ColumnChoices others) {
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
          maxLengths,
          others.equals(ColumnChoices.NONE) ? null : others,
          allColumns,
          settings);
    }

    public ColumnChoices choices() {
      return requireNonNullElse(columnChoices, ColumnChoices.NONE);
    }

    /**
     * Returns this description as it would be under other names for some columns. Null leaves one
     * out.
     */
    public Source renamed(Function<String, @Nullable String> name) {
      Map<String, String> types = new LinkedHashMap<>();
      mysqlTypes.forEach(
          (column, type) ->
              Optional.ofNullable(name.apply(column)).ifPresent(now -> types.put(now, type)));
      UnaryOperator<List<String>> all =
          names ->
              names.stream().map(column -> requireNonNullElse(name.apply(column), column)).toList();
      return new Source(
          database,
          table,
          filter,
          all.apply(selected),
          types,
          all.apply(key),
          all.apply(checkColumns),
          checkUnit,
          timeZone,
          timestamps,
          shardColumn,
          versions,
          maxLengths,
          columnChoices,
          allColumns,
          settings);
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
          others.isEmpty() ? null : others,
          columnChoices,
          allColumns,
          settings);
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
   * @param ids what a partition of the append mode covers, by shard, if it goes by an id
   * @param newest set if the newest stamp, which names no zone, was older than {@code
   *     completeUntil}, and for a partition of the append mode that goes by time
   */
  public record Window(
      @Nullable OffsetDateTime from,
      @Nullable OffsetDateTime to,
      @Nullable OffsetDateTime completeUntil,
      @Nullable String heldBackBy,
      Consistency consistency,
      @Nullable String nextLastValue,
      @Nullable String jobRun,
      @Nullable Map<String, IdRange> ids,
      @Nullable LogState log,
      @Nullable NewestStamps newest,
      @Nullable Audit audit) {
    public static Window of(
        @Nullable OffsetDateTime from,
        @Nullable OffsetDateTime to,
        @Nullable OffsetDateTime completeUntil,
        @Nullable String heldBackBy,
        Consistency consistency) {
      return new Window(
          from, to, completeUntil, heldBackBy, consistency, null, null, null, null, null, null);
    }

    public Window ofImport(@Nullable String lastValue, @Nullable String run) {
      return new Window(
          from,
          to,
          completeUntil,
          heldBackBy,
          consistency,
          lastValue,
          run,
          ids,
          log,
          newest,
          audit);
    }

    public Window withIds(Map<String, IdRange> ranges) {
      return new Window(
          from,
          to,
          completeUntil,
          heldBackBy,
          consistency,
          nextLastValue,
          jobRun,
          ranges,
          log,
          newest,
          audit);
    }

    public Window withLog(LogState state) {
      return new Window(
          from,
          to,
          completeUntil,
          heldBackBy,
          consistency,
          nextLastValue,
          jobRun,
          ids,
          state,
          newest,
          audit);
    }

    public Window withNewest(@Nullable NewestStamps stamps) {
      return new Window(
          from,
          to,
          completeUntil,
          heldBackBy,
          consistency,
          nextLastValue,
          jobRun,
          ids,
          log,
          stamps,
          audit);
    }

    public Window withAudit(Audit other) {
      return new Window(
          from,
          to,
          completeUntil,
          heldBackBy,
          consistency,
          nextLastValue,
          jobRun,
          ids,
          log,
          newest,
          other.equals(Audit.NONE) ? null : other);
    }
  }

  /**
   * The newest stamp that a run saw, and how many rows were stamped from a lookback before it up to
   * the watermark.
   */
  public record NewestStamps(OffsetDateTime at, long rows) {}

  /**
   * The values of a growing id above {@code after}, up to and including {@code upTo}. Both are
   * absent before the first row.
   */
  public record IdRange(@Nullable String after, @Nullable String upTo) {
    /**
     * True if a shard's ids began anew between two partitions, so that the source no longer has the
     * earlier one's rows.
     */
    public static boolean restarted(
        @Nullable Map<String, IdRange> earlier, @Nullable Map<String, IdRange> later) {
      return earlier != null
          && later != null
          && later.entrySet().stream()
              .anyMatch(
                  range ->
                      range.getValue().after == null
                          && earlier.getOrDefault(range.getKey(), new IdRange(null, null)).upTo
                              != null);
    }
  }

  /**
   * A partition's place in its table.
   *
   * @param open true if the day had not ended when it was read
   * @param freshStart the last day on which the snapshot began again without the rows of the one
   *     before
   * @param mode absent for merge
   * @param withholdsSuccess true if it has no {@code _SUCCESS} while it is open
   * @param skipsBefore the period before which the user wants no rows of the append mode
   * @param reusedKeys true if the table was emptied after rows of this partition were read
   */
  public record Day(
      LocalDate date,
      boolean open,
      String partitionColumn,
      String dtFormat,
      @Nullable LocalDate freshStart,
      @Nullable Integer hour,
      @Nullable SyncMode mode,
      @Nullable Boolean withholdsSuccess,
      @Nullable String skipsBefore,
      @Nullable Boolean reusedKeys) {
    public Day appended(@Nullable SyncPeriod firstWanted, boolean keysReused) {
      return new Day(
          date,
          open,
          partitionColumn,
          dtFormat,
          freshStart,
          hour,
          mode,
          withholdsSuccess,
          firstWanted == null ? null : firstWanted.toString(),
          keysReused ? true : null);
    }
  }

  public Provenance {
    requireNonNull(command, "it has no provenance.command");
    inputs = List.copyOf(requireNonNull(inputs, "it has no provenance.inputs"));
  }

  /** Describes a run that is finishing now. */
  public static Provenance of(
      String command, Instant startedAt, Clock clock, List<Location> inputs) {
    return new Provenance(
        command,
        startedAt,
        clock.instant(),
        null,
        null,
        inputs.stream().map(Location::toString).toList(),
        null,
        null,
        null,
        null,
        null);
  }

  public Provenance withRead(@Nullable Source table, @Nullable Window read) {
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        editedAt,
        erasedAt,
        inputs,
        table,
        read,
        day,
        merging,
        replay);
  }

  public Provenance withDay(@Nullable Day other) {
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        editedAt,
        erasedAt,
        inputs,
        source,
        window,
        other,
        merging,
        replay);
  }

  public Provenance withMerging(MergeRules other) {
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        editedAt,
        erasedAt,
        inputs,
        source,
        window,
        day,
        other.equals(MergeRules.PLAIN) ? null : other,
        replay);
  }

  public MergeRules rules() {
    return requireNonNullElse(merging, MergeRules.PLAIN);
  }

  public Provenance edited(Instant at) {
    return new Provenance(
        command, startedAt, finishedAt, at, erasedAt, inputs, source, window, day, merging, replay);
  }

  public Provenance erased(Instant at) {
    // Each version needs an identity of its own, whatever the clock says.
    Instant later = erasedAt == null || at.isAfter(erasedAt) ? at : erasedAt.plusNanos(1000);
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        editedAt,
        later,
        inputs,
        source,
        window,
        day,
        merging,
        replay);
  }

  public Provenance withReplay(Replay other) {
    return new Provenance(
        command,
        startedAt,
        finishedAt,
        editedAt,
        erasedAt,
        inputs,
        source,
        window,
        day,
        merging,
        other);
  }

  public SyncMode mode() {
    return day == null ? SyncMode.MERGE : requireNonNullElse(day.mode, SyncMode.MERGE);
  }

  /** True unless it is an open period that must not release the jobs which wait for it. */
  public boolean looksFinished() {
    // An import has a watermark only for a day that had not ended.
    return day == null
        ? !command.equals("import") || window == null || window.completeUntil == null
        : !day.open || !Boolean.TRUE.equals(day.withholdsSuccess);
  }

  /** True if its rows are no longer just what {@code sync} made. */
  public boolean isEdited() {
    return editedAt != null || !Set.of("sync", "rebuild").contains(command);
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

  public @Nullable Map<String, IdRange> ids() {
    return window == null ? null : window.ids;
  }

  public Optional<SyncPeriod> skipsBefore() {
    return Optional.ofNullable(day).map(Day::skipsBefore).map(SyncPeriod::parse);
  }

  public boolean hasReusedKeys() {
    return day != null && Boolean.TRUE.equals(day.reusedKeys);
  }

  public Audit audit() {
    return window == null || window.audit == null ? Audit.NONE : window.audit;
  }

  /** Returns null unless its changes came from the source's log. */
  public @Nullable LogState log() {
    return window == null ? null : window.log;
  }
}

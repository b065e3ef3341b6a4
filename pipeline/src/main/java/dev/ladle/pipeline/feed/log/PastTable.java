package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.pipeline.feed.FollowedTable;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Works out from the log what a table's columns were at the end of a period. */
final class PastTable {
  private final SourceTable present;
  private final Provenance.Source was;
  private final Map<String, Course> courses = new TreeMap<>();
  private final Map<String, Relation> relations = new TreeMap<>();
  private final Map<String, ChangeLog> logs = new TreeMap<>();
  private List<SyncPeriod> periods;
  private boolean atPresent = true;

  private PastTable(SourceTable present, Provenance.Source was, List<SyncPeriod> periods) {
    this.present = present;
    this.was = was;
    this.periods = periods;
  }

  static Optional<FollowedTable> of(
      SourceTable present,
      LatestSnapshot previous,
      List<SyncPeriod> periods,
      Function<Shard, ShardLog> logs)
      throws IOException {
    LogState state = previous.log();
    if (state == null
        || present.shards().stream().anyMatch(shard -> state.entryOf(shard.id()).isEmpty())) {
      return Optional.empty();
    }
    PastTable past = new PastTable(present, requireNonNull(previous.source()), periods);
    boolean changed = false;
    for (Shard shard : present.shards()) {
      changed |=
          past.mayHaveChanged(logs.apply(shard), state.entryOf(shard.id()).orElseThrow(), previous);
    }
    for (Shard shard : changed ? present.shards() : List.<Shard>of()) {
      if (!past.follow(logs.apply(shard), state.entryOf(shard.id()).orElseThrow(), previous)) {
        past.checkHiddenNames(logs.apply(shard), state.entryOf(shard.id()).orElseThrow());
        return Optional.empty();
      }
    }
    return changed
        ? Optional.of(
            new FollowedTable(
                past.periods, past.courses, past.relations, past.logs, past.atPresent))
        : Optional.empty();
  }

  /** Returns the source's names of the key's columns, as a snapshot knows them. */
  static List<String> keyOf(Provenance.Source was) {
    return was.key().stream().map(was.choices()::sourceName).toList();
  }

  private boolean mayHaveChanged(ShardLog shard, LogState.Entry known, LatestSnapshot previous)
      throws IOException {
    ChangeLog.Range range = shard.log().isFiltered() ? null : shard.since(known.position());
    return range != null
        && (!isSameVersion(shard.shard(), previous)
            || !range.alterations(known.table(), range.start(), range.end().order()).isEmpty()
            || !shard.log().isAlike(known.table(), shard.log().describe(shard.shard().relation())));
  }

  private boolean isSameVersion(Shard shard, LatestSnapshot previous) {
    return present.versionOf(shard).equals(previous.versionOf(shard.id()));
  }

  /** Returns false if the first period needs a reload. */
  private boolean follow(ShardLog shard, LogState.Entry known, LatestSnapshot previous)
      throws IOException {
    ChangeLog log = shard.log();
    ChangeLog.Range range =
        log.isFiltered() || known.needsReload() ? null : shard.since(known.position());
    if (range == null) {
      return false;
    }
    LoggedTable now = log.describe(shard.shard().relation());
    range.advance();
    long cut = shard.cut(range, known, endOf(0)).order();
    List<String> key = shard.losses() == Course.Losses.ARE_IGNORED ? List.of() : keyOf(was);
    Course first = Course.of(range, known.table(), key, range.start(), cut, shard.losses(), false);
    if (first.gap() != null
        || !now.cascades().equals(known.table().cascades())
        || !isAllowed(first)) {
      return false;
    }
    Course rest =
        Course.of(range, first.last(), List.of(), cut, range.end().order(), shard.losses(), false);
    // What the catalog shows must have its cause in the log.
    if (rest.gap() == null
        && ((!log.isAlike(rest.last(), now)
                && !log.isAlike(rest.last(), log.describe(shard.shard().relation())))
            || (log.canUndo()
                && !first.altered()
                && !rest.altered()
                && !isSameVersion(shard.shard(), previous)))) {
      return false;
    }
    int alike = 1;
    for (long from = cut; alike < periods.size(); alike++) {
      long to = shard.cut(range, known, endOf(alike)).order();
      Course next = Course.of(range, first.last(), key, from, to, shard.losses(), false);
      if (next.gap() != null || next.altered()) {
        break;
      }
      from = to;
    }
    periods = periods.subList(0, alike);
    boolean stillSo = rest.touched().isEmpty() && log.isAlike(first.last(), now);
    atPresent &= stillSo;
    courses.put(shard.shard().id(), first);
    logs.put(shard.shard().id(), log);
    Relation relation =
        shard
            .shard()
            .database()
            .metadata()
            .table(shard.shard().relation().database(), shard.shard().relation().name());
    relations.put(
        shard.shard().id(), stillSo ? relation : former(relation, first.last(), rest, log));
    return true;
  }

  /** A reload must not take a hidden column for a new one, where the log shows its rename. */
  private void checkHiddenNames(ShardLog shard, LogState.Entry known) throws IOException {
    ChangeLog.Range range = shard.log().isFiltered() ? null : shard.since(known.position());
    if (range == null) {
      return;
    }
    Map<String, String> hidden = new TreeMap<>();
    known.table().columns().stream()
        .map(LoggedTable.LoggedColumn::name)
        .filter(was.choices()::hides)
        .forEach(name -> hidden.put(name, name));
    for (Alteration next : range.alterations(known.table(), range.start(), range.end().order())) {
      Map<String, String> before = Map.copyOf(hidden);
      hidden.clear();
      next.origins()
          .forEach(
              (now, old) ->
                  Optional.ofNullable(before.get(old)).ifPresent(first -> hidden.put(now, first)));
    }
    ColumnChoices choices = present.source().choices();
    hidden.forEach(
        (now, first) -> {
          if (!now.equalsIgnoreCase(first)
              && present.schema().indexOf(choices.storedName(now)) >= 0) {
            was.choices().checkStaysHidden(first, now, choices);
          }
        });
  }

  private Instant endOf(int period) {
    return present.zone().endOf(periods.get(period)).instant();
  }

  /** An ALTER reaches shards one by one, and the user's SQL must mean the same for every row. */
  private boolean isAllowed(Course course) {
    return course.touched().isEmpty()
        || (present.source().shardColumn() == null
            && Stream.concat(
                    Stream.ofNullable(present.source().filter()),
                    present.source().choices().added().values().stream())
                .noneMatch(course::touches));
  }

  private static Relation former(Relation now, LoggedTable then, Course since, ChangeLog log) {
    UnaryOperator<String> name = later -> since.origins().getOrDefault(later, later);
    List<SourceColumn> columns =
        then.columns().stream()
            .filter(column -> !column.is(LoggedTable.LoggedColumn.HIDDEN))
            .map(
                logged -> {
                  SourceColumn column = log.column(logged);
                  return now.columns().stream()
                      .filter(later -> name.apply(later.name()).equals(logged.name()))
                      .findFirst()
                      .map(column::describedLike)
                      .orElse(column);
                })
            .toList();
    return now.formerly(columns, name);
  }
}

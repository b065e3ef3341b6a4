package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.FollowedTable;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.logged.SlotPins;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Opens the feed that takes a table's changes from the source's log.
 *
 * @param kind the value of {@code --changes}
 */
public record LogFeeds(String kind, LogCache cache, boolean appends) implements ChangeFeed.Factory {
  /** Tells the cache of the table, so that the pass which another table begins serves it too. */
  public static LogFeeds of(String kind, SourceRequest source, LogCache cache) {
    Predicate<String> names =
        Pattern.compile(
                source.shardColumn() == null ? Pattern.quote(source.table()) : source.table(),
                Pattern.CASE_INSENSITIVE)
            .asMatchPredicate();
    cache.expect(
        (database, name) -> names.test(name) || names.test(database + "." + name),
        !source.columns().selected().isEmpty()
            || !source.columns().choices().equals(ColumnChoices.NONE)
            || source.filter() != null);
    cache.hide(source.columns().choices()::hides);
    return new LogFeeds(kind, cache, source.mode() == SyncMode.APPEND);
  }

  @Override
  public ChangeFeed open(ChangeFeed.Request request) throws IOException {
    LogReading reading = new LogReading(request, this);
    return appends ? new LoggedInserts(request, reading) : new LogChanges(request, reading);
  }

  @Override
  public boolean readsLog() {
    return true;
  }

  @Override
  public Optional<FollowedTable> follow(
      SourceTable present, LatestSnapshot previous, List<SyncPeriod> periods) throws IOException {
    Map<String, ShardLog> logs = new HashMap<>();
    for (Shard shard : present.shards()) {
      ChangeLog log = open(shard, previous.table());
      logs.put(
          shard.id(),
          new ShardLog(
              shard,
              log,
              Duration.ZERO,
              losses(present, log, previous.published().provenance().rules().whenMissing()),
              null,
              List.of(),
              null));
    }
    return PastTable.of(present, previous, periods, shard -> requireNonNull(logs.get(shard.id())));
  }

  ChangeLog open(Shard shard, Table copy) throws IOException {
    ChangeLog log = shard.database().changeLog(cache);
    if (!log.name().equals(kind)) {
      throw new LadleException(
          "--changes %s cannot read the log of %s. Give --changes %s.",
          kind, shard.database().login().product(), log.name());
    }
    return log.readBy(SlotPins.of(copy)::reader, appends);
  }

  /**
   * Where a load can be taken back, it costs little for a table that has just been emptied, and
   * proves more.
   */
  Course.Losses losses(SourceTable table, ChangeLog log, WhenMissing deletes) {
    return appends
        ? Course.Losses.ARE_IGNORED
        : !log.canUndo() && deletes == WhenMissing.DELETE && table.source().shardColumn() == null
            ? Course.Losses.EMPTYING_IS_FOLLOWED
            : Course.Losses.ARE_GAPS;
  }
}

package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Searches the part of the source's log that a night can still read. It holds rows that the copy
 * does not have yet, and states that a load would go back to.
 */
final class LoggedImages {
  /** Commit times are a little out of order around any position. */
  private static final Duration MARGIN = Duration.ofMinutes(1);

  /** A part with no gap. No night applies the rows between a first gap and a last one. */
  private record Stretch(ChangeLog.Range range, Course course) {}

  private record Image(String transaction, int number) {}

  private interface Visitor {
    void visit(
        Subjects.Finder finder, int row, boolean absent, boolean matches, Supplier<Image> image);
  }

  private final Subjects subjects;
  private final LatestSnapshot latest;
  private final List<Shard> shards;
  private final Instant periodEnd;
  private final LogCache cache;
  private boolean followed;

  /** {@code source} is null if the source no longer has the table. */
  LoggedImages(
      Subjects subjects, LatestSnapshot latest, @Nullable SourceTable source, LogCache cache) {
    this.subjects = subjects;
    this.latest = latest;
    this.cache = cache;
    this.shards = source == null || latest.log() == null ? List.of() : source.shards();
    this.periodEnd =
        shards.isEmpty()
            ? Instant.EPOCH
            : requireNonNull(source).zone().endOf(latest.period()).instant();
    shards.forEach(
        shard ->
            cache.expect(
                (database, table) ->
                    table.equalsIgnoreCase(shard.relation().name())
                        && database.equalsIgnoreCase(shard.relation().database()),
                true));
  }

  private Instant since(Shard shard) {
    return requireNonNull(latest.log())
        .entryOf(shard.id())
        .map(entry -> Watermark.earlier(entry.position().at(), periodEnd))
        .orElse(periodEnd)
        .minus(MARGIN);
  }

  /** The last stretch reaches the log's present end. */
  private List<Stretch> stretches(Shard shard) throws IOException {
    ChangeLog log = shard.database().changeLog(cache);

    List<Stretch> stretches = new ArrayList<>();
    LogState.Entry known = requireNonNull(latest.log()).entryOf(shard.id()).orElse(null);
    ChangeLog.Range next =
        known == null ? null : log.since(known.position(), shard.relation()).orElse(null);
    if (known != null && next != null) {
      next.advance();
      Course course =
          Course.of(
              next,
              known.table(),
              List.of(),
              next.start(),
              next.end().order(),
              Course.Losses.ARE_IGNORED,
              false);
      ColumnChoices choices = subjects.common().latest().choices();
      if (shard.key().stream()
          .allMatch(column -> course.last().find(choices.sourceName(column.name())).isPresent())) {
        stretches.add(new Stretch(next, course));
      }
      followed |=
          course.altered()
              || next.gaps(known.table(), next.start(), next.end().order()).isPresent();
    }
    // Only a load that is taken back can reach the log before the position.
    if (!log.canUndo()) {
      return stretches;
    }
    ChangeLog.Range recent = log.since(since(shard), shard.relation());
    recent.advance();
    LoggedTable now = log.describe(shard.relation());
    long end = recent.end().order();
    long from = recent.cut(since(shard)).order();
    long afterGaps = recent.gaps(now, from, end).map(gaps -> gaps.last().order() + 1).orElse(from);
    if (!now.cascades().isEmpty()) {
      stretches.add(
          new Stretch(
              recent,
              Course.unchanged(
                  now,
                  recent
                      .gaps(now.withoutCascades(), from, end)
                      .map(gaps -> gaps.last().order() + 1)
                      .orElse(from),
                  afterGaps)));
    }
    stretches.add(new Stretch(recent, Course.unchanged(now, afterGaps, end)));
    return stretches;
  }

  /**
   * True if a row's present state may have been taken for an erased one, since DDL or a cascade
   * came after it.
   */
  boolean mayHidePresentRows() {
    return followed;
  }

  /** Notes the keys of the logged rows that match. */
  void noteKeys() throws IOException {
    for (Shard shard : shards) {
      noteKeys(shard, stretches(shard));
    }
  }

  private void noteKeys(Shard shard, List<Stretch> stretches) throws IOException {
    for (ChangeLog.Image side : ChangeLog.Image.values()) {
      read(
          shard,
          stretches,
          side,
          (finder, row, absent, matches, image) -> {
            if (matches) {
              finder.noteKeys(row);
            }
          });
    }
    for (long known = 0; known < subjects.keyCount(); ) {
      known = subjects.keyCount();
      followKeyChanges(shard, stretches);
    }
  }

  /**
   * Going back, a changed key gives its new image just before its old one. Nothing else is out of
   * order.
   */
  private void followKeyChanges(Shard shard, List<Stretch> stretches) throws IOException {
    List<Image> last = new ArrayList<>(List.of(new Image("", 0)));
    read(
        shard,
        stretches,
        ChangeLog.Image.BEFORE,
        (finder, row, absent, matches, image) -> {
          Image now = image.get();
          if (last.set(0, now).equals(new Image(now.transaction, now.number + 1))
              && row > 0
              && (finder.hasKnownKey(row) || finder.hasKnownKey(row - 1))) {
            finder.noteKeys(row);
            finder.noteKeys(row - 1);
          }
        });
  }

  /**
   * Reads on to the log's end, and returns every image of those keys but the state that the source
   * now has.
   */
  Map<String, Erasure.Searched> search() throws IOException {
    Map<String, Erasure.Searched> logs = new TreeMap<>();
    for (Shard shard : shards) {
      List<Stretch> stretches = stretches(shard);
      if (stretches.isEmpty()) {
        continue;
      }
      noteKeys(shard, stretches);
      Set<Image> erased = new HashSet<>();
      Map<List<@Nullable Object>, Image> present = new HashMap<>();
      for (ChangeLog.Image side : ChangeLog.Image.values()) {
        for (Stretch stretch : stretches) {
          boolean endsLog =
              side == ChangeLog.Image.AFTER && stretch.equals(stretches.get(stretches.size() - 1));
          read(
              shard,
              List.of(stretch),
              side,
              (finder, row, absent, matches, image) -> {
                boolean keyed = !finder.rows.key().isEmpty();
                if (keyed ? finder.hasKnownKey(row) : matches) {
                  erased.add(image.get());
                  if (endsLog && keyed) {
                    present.compute(
                        finder.rows.values(finder.rows.key(), row),
                        (key, earlier) -> absent ? null : image.get());
                  }
                }
              });
        }
      }
      present.values().forEach(erased::remove);
      Map<String, Set<Integer>> images = new TreeMap<>();
      erased.forEach(
          image ->
              images
                  .computeIfAbsent(image.transaction, absent -> new TreeSet<>())
                  .add(image.number));
      logs.put(
          shard.id(),
          new Erasure.Searched(
              stretches.get(0).range.end().position().server(), since(shard).toString(), images));
    }
    return logs;
  }

  private void read(Shard shard, List<Stretch> stretches, ChangeLog.Image side, Visitor visitor)
      throws IOException {
    Manifest manifest = subjects.common().latest();
    Subjects.Finder finder = subjects.in(manifest, shard.mapping().schema(), manifest.format());
    IntPredicate byKey = finder.byKeyAlone();
    for (Stretch stretch : stretches) {
      List<Long> transactions = new ArrayList<>();
      List<Integer> numbers = new ArrayList<>();
      // A later night may have a wider filter.
      stretch.course.read(
          stretch.range,
          Selection.all(shard.relation()),
          shard.mapping(),
          shard.key(),
          side,
          new ChangeLog.Listener() {
            @Override
            public boolean wants(long transaction, int image) {
              transactions.add(transaction);
              numbers.add(image);
              return true;
            }

            @Override
            public void changed(Batch rows, BitSet absent) {
              finder.rows.open(rows::column);
              IntStream.range(0, rows.size())
                  .forEach(
                      row ->
                          visitor.visit(
                              finder,
                              row,
                              absent.get(row),
                              absent.get(row) ? byKey.test(row) : finder.matches(row),
                              () ->
                                  new Image(
                                      stretch.range.nameOf(transactions.get(row)),
                                      numbers.get(row))));
              transactions.clear();
              numbers.clear();
            }
          });
    }
  }
}

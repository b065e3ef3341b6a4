package dev.ladle.pipeline.feed.append;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.source.AppendedPartitions;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.source.UnstoredRows;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compares a turn of an append table's partitions with the source. Neighbours are compared in one
 * read, which is halved only where it has rows that they lack.
 */
final class PartitionAudit {
  private static final String BY_PERIOD = "period";

  /** A partition. It also answers for the periods from {@code from} on, which have none. */
  private record Stored(PeriodPartition place, Partition partition, SyncPeriod from) {
    SyncPeriod period() {
      return place.period();
    }

    long rows() {
      return partition.manifest().rows();
    }
  }

  private final ChangeFeed.Request request;
  private final SourceTable table;
  private final SortedSet<SyncPeriod> differing = new TreeSet<>();
  private long mended;
  private long unmended;

  private final FileLayout layout;

  PartitionAudit(ChangeFeed.Request request, FileLayout layout) {
    this.request = request.here().silent();
    this.layout = layout;
    this.table = request.table();
  }

  /** Returns the periods that must be read again. */
  SortedSet<SyncPeriod> differing() {
    return differing;
  }

  /** The {@code planned} periods are read in any case. */
  Audit run(AuditRequest audit, Set<SyncPeriod> planned) throws IOException {
    if (!audit.isDue(audit.before().last().map(Audit.Turn::rows).orElse(0L))) {
      return audit.before().carried();
    }
    List<Stored> all = comparable(planned);
    long share = audit.share().of(all.stream().mapToLong(Stored::rows).sum());
    boolean whole = share >= all.stream().mapToLong(Stored::rows).sum();
    SyncPeriod start =
        audit
            .before()
            .last()
            .map(Audit.Turn::next)
            .filter(place -> !whole)
            .flatMap(PartitionAudit::periodOf)
            .orElse(null);

    List<List<Stored>> runs = new ArrayList<>();
    Stored before = null;
    SyncPeriod next = null;
    long rows = 0;
    for (Stored each : all) {
      if (start != null && each.period().isBefore(start)) {
        continue;
      }
      if (rows >= share && !whole) {
        next = each.period();
        break;
      }
      if (before == null || !joins(before, each)) {
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(each);
      rows += each.rows();
      before = each;
    }
    for (List<Stored> run : runs) {
      compare(run);
    }

    SyncPeriod end = next;
    return (unmended > 0
            ? audit.before()
            : (whole ? Audit.NONE : audit.before())
                .after(
                    audit.turn(
                        rows,
                        end == null
                            ? null
                            : new Audit.Place("", BY_PERIOD, List.of(end.toString()))),
                    place ->
                        periodOf(place)
                            .filter(period -> period.isAfter(requireNonNull(end)))
                            .isEmpty()))
        .found(rows, mended, unmended);
  }

  private static Optional<SyncPeriod> periodOf(Audit.Place place) {
    return place.by().equals(BY_PERIOD)
        ? Optional.of(SyncPeriod.parse(place.values().get(0)))
        : Optional.empty();
  }

  /** Returns the partitions, oldest first, whose rows were chosen as tonight's are. */
  private List<Stored> comparable(Set<SyncPeriod> planned) throws IOException {
    Table stored = request.snapshots().table();
    Gaps gaps = new Gaps(request);
    List<Stored> all = new ArrayList<>();
    AppendedPartitions.newestFirst(
        stored,
        (place, partition) -> {
          Provenance made = partition.provenance();
          if (!isChosenAlike(made)) {
            return false;
          }
          if (!planned.contains(place.period())) {
            all.add(new Stored(place, partition, gaps.start(place.period(), made)));
          }
          return true;
        });
    Collections.reverse(all);
    return all;
  }

  private boolean isChosenAlike(Provenance made) {
    Function<Provenance.Source, List<@Nullable Object>> choice =
        source ->
            Arrays.asList(
                source.database(),
                source.table(),
                source.filter(),
                source.checkColumns().stream().map(source.choices()::sourceName).toList(),
                source.checkUnit(),
                source.timeZone());
    return made.source() != null
        && made.log() == null
        && choice.apply(made.source()).equals(choice.apply(table.source()));
  }

  /** Columns that only some partitions have would not be compared. */
  private static boolean joins(Stored earlier, Stored later) {
    Manifest one = earlier.partition.manifest();
    Manifest other = later.partition.manifest();
    Map<String, Provenance.IdRange> ids = one.provenance().ids();
    return one.layout().equals(other.layout())
        && one.choices().equals(other.choices())
        && (ids == null
            ? earlier.period().plus(1).equals(later.from)
            : requireNonNull(other.provenance().ids()).entrySet().stream()
                .allMatch(
                    range ->
                        ids.containsKey(range.getKey())
                            && Objects.equals(
                                range.getValue().after(),
                                requireNonNull(ids.get(range.getKey())).upTo())));
  }

  private void compare(List<Stored> run) throws IOException {
    Stored first = run.get(0);
    Stored last = run.get(run.size() - 1);
    UnstoredRows.Difference found =
        difference(run, shard -> within(shard, first.from, first, last));
    if (found.unstored().rows() > 0 && run.size() > 1) {
      compare(run.subList(0, run.size() / 2));
      compare(run.subList(run.size() / 2, run.size()));
    } else if (found.unstored().rows() > 0) {
      note(first, found);
    }
  }

  private void note(Stored stored, UnstoredRows.Difference withGap) throws IOException {
    UnstoredRows.Difference own =
        stored.from.equals(stored.period())
            ? withGap
            : difference(List.of(stored), shard -> within(shard, stored.period(), stored, stored));
    long rows = own.unstored().rows();
    // Without a key, an updated row looks like one that came beside one that was purged.
    if (rows > 0 && table.key().isEmpty() && own.onlyStored() > 0) {
      unmended += rows;
    } else if (rows > 0) {
      mended += rows;
      differing.add(stored.period());
    }
    if (withGap.unstored().rows() > rows) {
      mended += withGap.unstored().rows() - rows;
      differing.addAll(table.periodsWithRows(stored.from, stored.period()));
    }
  }

  private Selection within(Shard shard, SyncPeriod from, Stored first, Stored last) {
    Map<String, Provenance.IdRange> earliest = first.partition.provenance().ids();
    if (earliest == null) {
      return shard
          .selection()
          .and(
              shard
                  .stamps()
                  .between(table.zone().startOf(from), table.zone().endOf(last.period())));
    }
    Provenance.IdRange none = new Provenance.IdRange(null, null);
    return shard.within(
        new Provenance.IdRange(
            earliest.getOrDefault(shard.id(), none).after(),
            requireNonNull(last.partition.provenance().ids())
                .getOrDefault(shard.id(), none)
                .upTo()));
  }

  /** The result can only be counted, since its files are gone. */
  private UnstoredRows.Difference difference(List<Stored> run, Function<Shard, Selection> wanted)
      throws IOException {
    Location directory = TemporaryFiles.directory("ladle-verify-");
    try {
      Workspace files = Workspace.in(directory);
      Dataset rows = new TableReader(request, layout).readNow(wanted, files.aside().directory());
      UnstoredRows unstored =
          new UnstoredRows(table, request.snapshots().table(), Map.of(), files, request.context());
      return unstored.compare(
          rows, unstored.steadyColumns(rows.schema()), run.stream().map(Stored::place).toList());
    } finally {
      directory.delete();
    }
  }
}

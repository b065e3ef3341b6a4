package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Tasks;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.tables.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a copy's files for the rows to erase. A file that several periods share is read once. */
final class Search {
  /**
   * What one file holds of them.
   *
   * @param unmatched how many are known only by their keys
   * @param positions where they lie, if the file is shared
   */
  private record Hits(long rows, long unmatched, List<Integer> positions) {}

  /** One file of a period's rows or keys. */
  private record Source(StoredPeriod period, Dataset data, DataFile file) {
    /** A file that is written again under its name has another checksum or size. */
    String identity() {
      return file.in(data.directory()) + " " + file.bytes() + " " + file.checksum();
    }

    /** Periods with other columns see a shared file differently, and so may a condition. */
    String view() {
      return identity()
          + " "
          + data.schema()
          + " "
          + (file.shared() == null ? "" : file.shared().fieldIds());
    }
  }

  private final Subjects subjects;
  private final PresentRows present;
  private final RunContext context;
  private final Map<String, Hits> read = new java.util.concurrent.ConcurrentHashMap<>();

  Search(Subjects subjects, PresentRows present, RunContext context) {
    this.subjects = subjects;
    this.present = present;
    this.context = context;
  }

  private static Stream<Source> files(StoredPeriod period) {
    return period.datasets().stream()
        .flatMap(data -> data.files().stream().map(file -> new Source(period, data, file)));
  }

  private static void forEach(
      String phase,
      Stream<Source> files,
      Function<Source, String> identity,
      RunContext context,
      Tasks.Work<Source, Boolean> work)
      throws IOException {
    Set<String> seen = new HashSet<>();
    List<Source> distinct = files.filter(file -> seen.add(identity.apply(file))).toList();
    try (Reporter.Progress progress =
        context
            .reporter()
            .progress(
                phase,
                distinct.stream().mapToLong(each -> Math.max(0, each.file.storedRows())).sum())) {
      Tasks.run(
          distinct,
          context.threads(),
          each -> {
            boolean done = work.run(each);
            progress.advance(Math.max(0, each.file.storedRows()));
            return done;
          });
    }
  }

  /** Notes the keys of the stored rows that match. */
  static void noteKeys(Subjects subjects, List<StoredPeriod> periods, RunContext context)
      throws IOException {
    if (subjects.common().keys().isEmpty()) {
      return;
    }
    forEach(
        "Searching",
        periods.stream().flatMap(Search::files),
        Source::view,
        context,
        each -> {
          Subjects.Finder finder =
              subjects.in(each.period.manifest(), each.data.schema(), each.data.format());
          StoredPeriod.scan(
              each.data,
              each.file,
              (size, columns) -> {
                finder.rows.open(columns);
                IntStream.range(0, size).filter(finder::matches).forEach(finder::noteKeys);
              });
          return true;
        });
  }

  /**
   * Reads the files that it has not read yet, and returns the periods that hold something to erase.
   */
  List<Receipt.Period> count(List<StoredPeriod> periods) throws IOException {
    forEach(
        "Counting",
        periods.stream().flatMap(Search::files).filter(each -> !read.containsKey(each.identity())),
        Source::identity,
        context,
        each -> {
          read.put(each.identity(), hits(each));
          return true;
        });
    List<Receipt.Period> counts = new ArrayList<>();
    for (StoredPeriod period : periods) {
      List<Source> touched = files(period).filter(each -> hitsOf(each).rows > 0).toList();
      long hidden = 0;
      for (Source each : touched) {
        if (each.file.shared() != null) {
          BitSet deleted = each.file.shared().deleted();
          hidden += hitsOf(each).positions.stream().filter(deleted::get).count();
        }
      }
      long all = touched.stream().mapToLong(each -> hitsOf(each).rows).sum();
      long rows =
          touched.stream()
              .filter(each -> each.data.equals(period.rows()))
              .mapToLong(each -> hitsOf(each).rows)
              .sum();
      if (all > 0) {
        counts.add(
            new Receipt.Period(
                period.place().location().toString(),
                period.place().period().toString(),
                rows - hidden,
                all - rows,
                hidden,
                touched.size(),
                List.of()));
      }
    }
    return counts;
  }

  /** Counts the stored rows and keys that are known only by the key of a match. */
  long byKeyAlone() {
    return read.values().stream().mapToLong(Hits::unmatched).sum();
  }

  private Hits hitsOf(Source file) {
    return requireNonNull(read.get(file.identity()));
  }

  private Hits hits(Source source) throws IOException {
    Verdicts verdicts = new Verdicts(subjects, present, source.period, source.data, false);
    List<Integer> positions = new ArrayList<>();
    long[] rows = {0};
    long[] unmatched = {0};
    long[] first = {0};
    StoredPeriod.scan(
        source.data,
        source.file,
        (size, columns) -> {
          verdicts.judge(
              size,
              columns,
              (row, matches, surplus) -> {
                rows[0]++;
                unmatched[0] += matches ? 0 : 1;
                if (source.file.shared() != null) {
                  positions.add(Math.toIntExact(first[0] + row));
                }
              });
          first[0] += size;
        });
    return new Hits(rows[0], unmatched[0], positions);
  }

  /** Returns null if a period that has been counted needs none. */
  @Nullable Rewrite rewrite(StoredPeriod period, boolean sparesMatches) {
    Set<String> touched =
        files(period)
            .filter(each -> (sparesMatches ? hitsOf(each).unmatched : hitsOf(each).rows) > 0)
            .map(each -> each.file.name())
            .collect(toSet());
    return touched.isEmpty()
        ? null
        : new Rewrite(
            period.place(),
            period.rows(),
            touched,
            data -> new Verdicts(subjects, present, period, data, sparesMatches),
            period.erased(context.clock()));
  }
}

package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Closer;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.run.SyncCatalog;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceServer;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.verify.VerifyTarget;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes every version of some rows from all that is stored of one table. */
public record Erase(
    SyncCatalog catalog,
    Request request,
    Supplier<List<SourceServer>> servers,
    RunContext context) {
  /**
   * What the user asked for.
   *
   * @param table the source table that the user takes it to be a copy of, if one was named
   * @param keepsCurrent whether rows that the source still holds may stay as they are there
   * @param text describes another tool's partitions
   */
  public record Request(
      Selector selector,
      @Nullable String table,
      boolean keepsCurrent,
      @Nullable MaskKey key,
      ForeignText text,
      ReadOptions reading) {}

  /** Makes the checks that could refuse it, and reads the copy only if the source has a match. */
  public void check() throws IOException {
    StoredCopy copy = new StoredCopy(catalog, request.text, context);
    LatestSnapshot latest = copy.open(null);
    copy.beyondReach();
    if (latest != null) {
      List<StoredPeriod> periods = copy.periods();
      Subjects subjects = subjects(latest, periods);
      SourceTable source = source(latest, subjects);
      if (!request.keepsCurrent) {
        PresentRows present = new PresentRows(subjects, source, request.reading, context);
        if (present.size() > 0) {
          new Search(subjects, present, context).count(periods);
          checkGone(present);
        }
      }
    }
  }

  /** A dry run takes no lock, and only counts. */
  public Receipt run(boolean dryRun) throws IOException {
    StoredCopy copy = new StoredCopy(catalog, request.text, context);
    try (Closer locks = new Closer();
        LogCache cache = new LogCache()) {
      LatestSnapshot latest = copy.open(dryRun ? null : locks);
      List<StoredPeriod> periods = copy.periods();
      List<String> beyondReach = copy.beyondReach();
      if (latest == null) {
        return beforeFirstLoad(copy, periods, beyondReach, dryRun);
      }
      Subjects subjects = subjects(latest, periods);
      SourceTable source = source(latest, subjects);
      LoggedImages log = new LoggedImages(subjects, latest, source, cache);
      Search.noteKeys(subjects, periods, context);
      log.noteKeys();
      PresentRows present = new PresentRows(subjects, source, request.reading, context);
      // The log is searched after the source, so that it holds whatever made the source as it was.
      Map<String, Erasure.Searched> logged = log.search();
      Search search = new Search(subjects, present, context);
      List<Receipt.Period> found = search.count(periods);
      checkGone(present);
      ForeignDeletes.accept(copy.snapshots(), subjects, context.reporter());
      warnOfGuesses(search, present, latest);
      if (!dryRun) {
        // Only a comparison of keys would show the next night that a row is missing.
        boolean lacksRows =
            present.size() > 0
                && latest.mode() == SyncMode.MERGE
                && (latest.log() != null
                    ? log.mayHidePresentRows()
                    : latest.published().provenance().rules().whenMissing() == WhenMissing.KEEP);
        remember(copy, logged, lacksRows ? latest.published().provenance().startedAt() : null);
        remove(copy, periods, search);
      }
      return new Receipt(
          found,
          logged.values().stream()
              .flatMap(each -> each.images().values().stream())
              .mapToLong(Set::size)
              .sum(),
          present.size(),
          request.selector.found(),
          Stream.concat(
                  (dryRun ? beyondReach : copy.beyondReach()).stream(),
                  new BlindSpots(latest.published().manifest(), periods)
                      .ofSearch(subjects.columns()).stream())
              .toList());
    }
  }

  private void warnOfGuesses(Search search, PresentRows present, LatestSnapshot latest) {
    if (search.byKeyAlone() > 0) {
      context
          .reporter()
          .notice(
              "%s of these do not match, but have the key of a row that does.",
              Words.number(search.byKeyAlone()));
    }
    if (!present.unchangedText().isEmpty()) {
      context
          .reporter()
          .warning(
              Warning.CLEAR_VALUES,
              "The source still has the same text in %s, and the copy follows it. If that is"
                  + " personal, change it there and erase again.",
              String.join(", ", present.unchangedText()));
    }
    if (present.size() > 0 && latest.mode() == SyncMode.APPEND) {
      context
          .reporter()
          .notice("To copy the rows as the source now has them, run ladle verify --repair.");
    }
  }

  /** A first load may have died, and the next one can go back through the log. */
  private Receipt beforeFirstLoad(
      StoredCopy copy, List<StoredPeriod> periods, List<String> beyondReach, boolean dryRun)
      throws IOException {
    if (!periods.isEmpty()) {
      throw new LadleException(
          "%s holds no snapshot that says what the rows of %s are. Run ladle sync first.",
          copy.snapshots(), periods.get(0).place().location());
    }
    if (!dryRun) {
      remember(copy, Map.of(), null);
      copy.removeRemains();
    }
    return new Receipt(List.of(), 0, 0, Set.of(), beyondReach);
  }

  private Subjects subjects(LatestSnapshot latest, List<StoredPeriod> periods) {
    Manifest manifest = latest.published().manifest();
    Subjects subjects =
        new Subjects(request.selector, CommonColumns.of(manifest, periods, request.key));
    subjects.common().checkSearchable(subjects.columns(), periods);
    // This compiles the selector, so that a bad value is refused before the source is read.
    subjects.in(manifest, manifest.schema(), manifest.format());
    return subjects;
  }

  /** Returns null if the source no longer has the table. */
  private @Nullable SourceTable source(LatestSnapshot latest, Subjects subjects)
      throws IOException {
    Provenance.Source was = requireNonNull(latest.source());
    List<SourceDatabase> databases = servers.get().stream().map(SourceServer::database).toList();
    SourceTable table;
    try {
      table =
          VerifyTarget.latest(latest.table().state(), request.table, databases, request.key)
              .table();
    } catch (LadleException e) {
      if (e.problem() != Problem.NO_SUCH_TABLE) {
        throw e;
      }
      context
          .reporter()
          .notice("The source has no table %s, so it holds none of the rows.", was.table());
      return null;
    }
    for (String column : was.mysqlTypes().keySet()) {
      if (subjects.columns().contains(CommonColumns.folded(column))
          && table.schema().indexOf(column) < 0) {
        throw new LadleException(
            "The source no longer has the column %s, so the rows cannot be looked for there. Run"
                + " ladle sync first, or use another column.",
            column);
      }
    }
    // A column whose type has changed may no longer fit the stored one.
    return table.storedAs(
        new Schema(
            latest.published().manifest().columns().stream()
                .filter(
                    column ->
                        Objects.equals(
                            was.mysqlTypes().get(column.name()),
                            table.source().mysqlTypes().get(column.name())))
                .toList()));
  }

  private void checkGone(PresentRows present) {
    long unchanged = request.keepsCurrent ? 0 : present.unchanged();
    if (unchanged > 0) {
      throw new LadleException(
          "The source still holds %s of these, and the copy follows the source. Nothing was erased."
              + " Delete or anonymise them there first. If they are anonymous already, add"
              + " --keep-current to erase only their earlier states.",
          Words.count(unchanged, "row"));
    }
  }

  private void remember(
      StoredCopy copy, Map<String, Erasure.Searched> logged, @Nullable Instant lacking)
      throws IOException {
    Instant now =
        servers.get().stream()
            .map(server -> server.database().watermarks().clock())
            .max(Comparator.naturalOrder())
            .orElseThrow();
    // The log is cut at whole seconds.
    new Erasure(
            now.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1).toString(),
            logged,
            lacking == null ? null : lacking.toString())
        .write(copy.snapshots(), copy.lockOf(copy.snapshots()));
  }

  private static void remove(StoredCopy copy, List<StoredPeriod> counted, Search search)
      throws IOException {
    // No key is stored, so the rows that match go last: after a crash they lead to all the rest.
    copy.rewrite(counted, period -> search.rewrite(period, true));
    List<StoredPeriod> periods = copy.periods();
    search.count(periods);
    copy.rewrite(periods, period -> search.rewrite(period, false));
    copy.removeRemains();
    for (Receipt.Period left : search.count(copy.periods())) {
      throw new LadleException(
          "The erasure is not finished, because %s still holds some of the rows. Run it again.",
          left.path());
    }
  }
}

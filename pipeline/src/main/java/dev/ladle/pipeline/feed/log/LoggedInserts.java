package dev.ladle.pipeline.feed.log;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.logged.Inserts;
import dev.ladle.pipeline.source.AuditRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.source.UnstoredRows;
import dev.ladle.tables.manifest.Audit;
import dev.ladle.tables.manifest.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives an append table the rows that each period committed. Where the log cannot, it gives those
 * that no partition has.
 */
final class LoggedInserts implements ChangeFeed {
  private final Request request;
  private final LogReading log;

  LoggedInserts(Request request, LogReading log) {
    this.request = request;
    this.log = log;
  }

  @Override
  public List<PeriodPlan> plan(
      List<SyncPeriod> days, @Nullable LatestSnapshot previous, boolean reload) throws IOException {
    if (days.size() > 0
        && (previous == null
            ? request.timing().first() != null
            : days.get(0).isBefore(previous.period()))) {
      throw new LadleException(
          "A table that follows the log has its rows under the period of their commit, so %s cannot"
              + " be read from the source. To add rows that it lacks, run ladle sync --full.",
          days.get(0));
    }
    return log.plan(days, previous, request.timing().first() != null, false);
  }

  @Override
  public void warn(List<PeriodPlan> periods) {
    log.warn(periods);
  }

  @Override
  public List<ReadPlan> explain(PeriodPlan period, FileLayout layout) throws IOException {
    return log.explain(period, layout);
  }

  @Override
  public Changes read(PeriodPlan period, Output output, @Nullable Onto onto) throws IOException {
    if (!period.wholeTable()) {
      try (Inserts inserts = inserts(output)) {
        List<LogRange> ranges = log.next(period);
        Dataset rows = collect(ranges, LogRange::course, output, inserts);
        log.reach(ranges, period);
        inserts.losses().warn(request.context().reporter());
        if (inserts.updated() > 0) {
          request
              .context()
              .reporter()
              .warning(
                  Warning.NO_GUARANTEE,
                  "The source has updated %s, and the append mode keeps each as it was inserted. If"
                      + " that matters, merge the table.",
                  Words.count(inserts.updated(), "row"));
        }
        return Changes.of(
            period, log.progress().changeSet(rows, inserts.losses().allInvalidDates(), period));
      } catch (ReloadNeededException e) {
        log.announce(e, period);
      }
    }
    return Changes.of(
        period.withoutWindow(), log.progress().changeSet(load(period, output), 0, period));
  }

  /**
   * The mode applies no update, so where there is a key, only a row whose key is new is lacking.
   */
  @Override
  public Optional<Lacking> auditRows(Dataset read, Output output, AuditRequest audit)
      throws IOException {
    if (!audit.isDue(audit.before().last().map(Audit.Turn::rows).orElse(0L))) {
      return Optional.empty();
    }
    Workspace files = output.write().aside();
    SourceTable table = request.table();
    UnstoredRows rows =
        new UnstoredRows(table, request.snapshots().table(), renamed(), files, request.context());
    Dataset all =
        new TableReader(request.silent(), output.layout())
            .readNow(Shard::selection, files.aside().directory());
    List<String> columns = table.key().isEmpty() ? rows.steadyColumns(all.schema()) : table.key();
    UnstoredRows.Difference found =
        rows.compare(all, columns, request.snapshots().table().state().readFinished().values());
    Dataset lacking = rows.without(found.unstored(), read, columns);
    if (lacking.rows() > 0) {
      try (Inserts later = inserts(output)) {
        lacking =
            rows.without(lacking, collect(log.rest(), LogRange::course, output, later), columns);
      } catch (ReloadNeededException e) {
        request
            .context()
            .reporter()
            .notice(
                "The audit waits for the next night, because since this period %s.", e.reason());
        return Optional.empty();
      }
    }
    // Without a key, an updated row looks like one that came beside one that was purged.
    if (lacking.rows() > 0 && table.key().isEmpty() && found.onlyStored() > 0) {
      return Optional.of(
          new Lacking(
              lacking.only(List.of()), audit.before().found(all.rows(), 0, lacking.rows())));
    }
    return Optional.of(
        new Lacking(
            lacking,
            Audit.NONE
                .after(audit.turn(all.rows(), null), place -> true)
                .found(all.rows(), lacking.rows(), 0)));
  }

  private Inserts inserts(Output output) throws IOException {
    return new Inserts(
        request.table().inLayout(output.layout()),
        output.layout().format(),
        output.write().aside().directory());
  }

  private Dataset collect(
      List<LogRange> ranges, Function<LogRange, Course> part, Output output, Inserts inserts)
      throws IOException {
    List<Shard> shards = request.table().inLayout(output.layout()).shards();
    for (int i = 0; i < ranges.size(); i++) {
      inserts.add(part.apply(ranges.get(i)), ranges.get(i).range(), shards.get(i));
    }
    return inserts.finish();
  }

  /**
   * A load may or may not have seen what was inserted around it, so all of that is taken out, and
   * what came in time put back.
   */
  private Dataset load(PeriodPlan period, Output output) throws IOException {
    UnstoredRows rows =
        new UnstoredRows(
            request.table(),
            request.snapshots().table(),
            renamed(),
            output.write(),
            request.context());
    return rows.among(
        log.<Dataset>load(
            period,
            output.write(),
            planned -> {
              Dataset loaded =
                  new TableReader(request, output.layout())
                      .read(planned, Shard::selection, output.write().scratch("read"))
                      .data();
              List<String> columns = rows.steadyColumns(loaded.schema());
              return ranges -> {
                try (Inserts early = inserts(output);
                    Inserts late = inserts(output)) {
                  Dataset inTime = collect(ranges, LogRange::course, output, early);
                  Dataset seen =
                      rows.without(
                          loaded, collect(ranges, LogRange::undone, output, late), columns);
                  Dataset unseen = rows.without(inTime, seen, columns);
                  return unseen.rows() == 0
                      ? seen
                      : FormatConverter.concatenate(
                          List.of(seen, unseen),
                          FileLayout.of(seen),
                          output.write().aside().directory());
                }
              };
            }));
  }

  private Map<String, String> renamed() throws IOException {
    Manifest latest = request.snapshots().table().state().manifest();
    Map<String, String> ofSource =
        request.followed() == null ? Map.of() : request.followed().renamed();
    return latest == null
        ? Map.of()
        : latest.schema().names().stream()
            .collect(
                toMap(
                    name -> name,
                    name -> {
                      String source = latest.choices().sourceName(name);
                      return request
                          .table()
                          .source()
                          .choices()
                          .storedName(ofSource.getOrDefault(source, source));
                    }));
  }

  @Override
  public void committed() throws IOException {
    log.committed();
  }
}

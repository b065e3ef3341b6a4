package dev.ladle.pipeline.imports;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows with a stamp on exactly this day. */
public record DaySlice(LocalDate day, List<String> columns, CheckColumns.@Nullable Unit unit)
    implements Slice {
  @Override
  public Bounds bounds(SourceDatabase database, Selection selection, Zone zone, Reporter reporter) {
    CheckColumns checks =
        new CheckColumns(selection.relation().require(columns, "--check-column"), unit, zone)
            .requireDays();
    OffsetDateTime now = zone.show(database.watermarks().clock());
    LocalDate today = now.toLocalDate();
    if (day.isAfter(today)) {
      throw new LadleException(
          "--dt %s has not begun: by the database's clock it is %s. Check the day and --time-zone.",
          day, today);
    }
    if (day.equals(today)) {
      reporter.warning(
          Warning.OPEN_DAY,
          day
              + " has not ended, so this is only part of its rows, and gets no _SUCCESS. Import it"
              + " again tomorrow, with --delete-target-dir.");
    }
    database.watermarks().stamps(checks).warnIfUnindexed(selection.relation(), reporter);
    Zone.Moment from = zone.startOf(day);
    Zone.Moment to = zone.startOf(day.plusDays(1));
    return new Bounds(
        database.watermarks().stamps(checks).between(from, to),
        zone.show(from.instant()),
        zone.show(to.instant()),
        null,
        day.equals(today) ? now : null);
  }
}

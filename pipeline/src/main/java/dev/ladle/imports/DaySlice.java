package dev.ladle.imports;

import dev.ladle.extract.CheckColumns;
import dev.ladle.extract.Selection;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Horizon;
import dev.ladle.mysql.Zone;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows with a stamp on exactly this day. */
public record DaySlice(LocalDate day, List<String> columns, CheckColumns.@Nullable Unit unit)
    implements Slice {
  @Override
  public Bounds bounds(Database database, Selection selection, Zone zone, Reporter reporter) {
    CheckColumns checks =
        new CheckColumns(selection.relation().require(columns, "--check-column"), unit, zone)
            .requireDays();
    LocalDate today = zone.show(Horizon.clock(database)).toLocalDate();
    if (day.isAfter(today)) {
      throw new LadleException(
          "--dt "
              + day
              + " has not begun: by the database's clock it is "
              + today
              + ". Check the day and --time-zone.");
    }
    if (day.equals(today)) {
      reporter.warning(
          day
              + " has not ended, so this is only part of its rows. Import it again tomorrow, with"
              + " --delete-target-dir.");
    }
    checks.warnIfUnindexed(selection.relation(), reporter);
    Zone.Moment from = zone.startOf(day);
    Zone.Moment to = zone.startOf(day.plusDays(1));
    return new Bounds(
        checks.between(from, to), zone.show(from.instant()), zone.show(to.instant()), null);
  }
}

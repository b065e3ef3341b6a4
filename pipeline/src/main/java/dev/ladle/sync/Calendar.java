package dev.ladle.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.run.LadleException;
import dev.ladle.table.DayTable;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which days a run makes. */
final class Calendar {
  private Calendar() {}

  /** In order, and empty if the day that is asked for is finished. */
  static List<LocalDate> days(SyncRequest request, @Nullable Prior prior, LocalDate today)
      throws IOException {
    SyncRequest.Timing timing = request.timing();
    LocalDate day = requireNonNullElse(timing.day(), today.minusDays(1));
    if (day.isAfter(today)) {
      throw new LadleException(
          "--dt "
              + day
              + " is in the future: by the database's clock it is "
              + today
              + ". Give that day or an earlier one.");
    }
    // A first load under a mistyped year would leave centuries to catch up.
    if (day.isBefore(LocalDate.EPOCH)) {
      throw new LadleException("--dt " + day + " is before 1970. Check the year.");
    }
    if (prior == null) {
      checkFirstRun(request);
      return List.of(day);
    }
    boolean redo = timing.force() || timing.full();
    if (day.isBefore(prior.day())) {
      DayTable.Partition made = request.target().snapshots().partitions().get(day);
      if (redo || made == null || !DayTable.holdsData(made.location())) {
        throw new LadleException(
            "Cannot "
                + (redo ? "redo " : "make ")
                + day
                + ": the latest snapshot is of "
                + prior.day()
                + ", and MySQL no longer holds the past. Give that day or a later one.");
      }
      return List.of();
    }
    boolean again = prior.isOpen() || (redo && day.equals(prior.day()));
    return prior.day().plusDays(again ? 0 : 1).datesUntil(day.plusDays(1)).toList();
  }

  private static void checkFirstRun(SyncRequest request) throws IOException {
    SyncRequest.Target target = request.target();
    if (!request.timing().full() && Prior.find(target.increments()) != null) {
      throw new LadleException(
          target.snapshots()
              + " has no snapshot, though "
              + target.increments()
              + " has increments. Restore the latest snapshot or check --snapshot-dir; to start"
              + " again from MySQL, add --full.");
    }
  }
}

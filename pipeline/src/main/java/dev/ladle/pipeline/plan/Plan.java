package dev.ladle.pipeline.plan;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.manifest.ColumnIds;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run will do for one table.
 *
 * @param checks what must hold in the source before anything is written
 * @param base the rows to go on from; it has no files for a first load or a fresh start
 * @param choices what must be done to those rows first
 * @param messages what to tell the operator once the checks have passed
 */
public record Plan(
    List<Check> checks,
    Step step,
    TableChanges changes,
    Shape shape,
    MergeBase base,
    ColumnChanges choices,
    List<Message> messages) {
  /** True if it merges onto the stored rows, or appends to them, and reads no table. */
  public boolean goesOn() {
    return changes.all().stream()
        .allMatch(change -> change.cost().compareTo(TableChange.Cost.RELOAD) < 0);
  }

  /** A comparison of the latest snapshot's keys with the source's. */
  public sealed interface Check {
    String words();

    record NothingIsDiscarded(String reasons) implements Check {
      @Override
      public String words() {
        return "starting afresh discards no row that only the copy has";
      }
    }

    /** Another tool's snapshot does not say whether its rows were meant to outlive the source's. */
    record NothingIsGone() implements Check {
      @Override
      public String words() {
        return "the other tool's snapshot has no row that the source lacks";
      }
    }
  }

  /** What is written, in one transaction for each period. */
  public sealed interface Step {
    List<SyncPeriod> periods();

    /** Returns its name in a dry run. */
    String action();

    /** The period that is asked for is there already. */
    record None() implements Step {
      @Override
      public List<SyncPeriod> periods() {
        return List.of();
      }

      @Override
      public String action() {
        return "none";
      }
    }

    /** A snapshot that owes nothing to an earlier one. */
    record Load(List<SyncPeriod> periods) implements Step {
      @Override
      public String action() {
        return "load";
      }
    }

    /**
     * Each period's changes are merged onto the snapshot before. With {@code reload}, the first
     * reads every row.
     */
    record Merge(List<SyncPeriod> periods, boolean reload) implements Step {
      @Override
      public String action() {
        return "merge";
      }
    }

    record Append(List<SyncPeriod> periods) implements Step {
      @Override
      public String action() {
        return "append";
      }
    }

    record Replace(List<SyncPeriod> periods) implements Step {
      @Override
      public String action() {
        return "replace";
      }
    }
  }

  /**
   * The partitions' names and files.
   *
   * @param keptColumns those that the snapshot has of its own, and that no read may clear
   * @param freshStart the last day on which the copy began again without its earlier rows
   */
  public record Shape(
      PeriodLayout layout,
      FileLayout snapshot,
      FileLayout increment,
      List<String> keptColumns,
      ColumnIds ids,
      @Nullable LocalDate freshStart) {
    /** Returns the old side of a merge whose result has the snapshot's columns. */
    public MergeBase fit(MergeBase old) {
      // Where readers go by name, the old order stays, so that row groups can be copied.
      Schema columns =
          snapshot.format().matchesColumnsByName()
              ? Projection.union(old.data().schema(), snapshot.schema(), "the snapshot")
              : snapshot.schema();
      return new MergeBase(old.data(), old.rules().withAddedColumns(keptColumns), columns);
    }
  }

  /** {@code warning} is null for a notice. */
  public record Message(@Nullable Warning warning, String text) {
    public void tell(Reporter reporter) {
      if (warning == null) {
        reporter.notice(text);
      } else {
        reporter.warning(warning, text);
      }
    }
  }
}

package dev.ladle.pipeline.feed.log;

import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.ReloadNeededException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The deletes of parents' rows, and the updates of the columns that their children refer to. */
final class ParentChanges {
  static final int MOST = 500_000;

  /** A row's place in the log. */
  record When(long transaction, int event, int image) implements Comparable<When> {
    @Override
    public int compareTo(When other) {
      return transaction != other.transaction
          ? Long.compare(transaction, other.transaction)
          : event != other.event
              ? Integer.compare(event, other.event)
              : Integer.compare(image, other.image);
    }
  }

  /** The columns of a parent that a foreign key refers to. */
  record Referenced(String parent, List<String> columns) {
    static Referenced by(LoggedTable.ForeignKey key) {
      return new Referenced(key.parent(), key.referenced());
    }
  }

  /** {@code now} is null for a delete. */
  record Change(
      When when, Referenced of, List<@Nullable Long> old, @Nullable List<@Nullable Long> now) {}

  private final Set<Referenced> wanted;
  private final List<Change> all = new ArrayList<>();

  ParentChanges(Stream<LoggedTable.ForeignKey> keys) {
    wanted = keys.map(Referenced::by).collect(toSet());
  }

  List<Referenced> referencedIn(String table) {
    return wanted.stream().filter(each -> each.parent.equals(table)).toList();
  }

  /** No child refers to a NULL. */
  void add(Change change) {
    if (!change.old.contains(null)
        && !change.old.equals(change.now)
        && all.add(change)
        && all.size() > MOST) {
      throw new ReloadNeededException(
          "over " + Words.number(MOST) + " changes of parents can have cascaded");
    }
  }

  /** Returns those that one of these keys acts on, in the order of the log. */
  List<Change> reaching(List<LoggedTable.ForeignKey> keys) {
    return all.stream()
        .filter(
            change -> keys.stream().anyMatch(key -> action(key, change) != LoggedTable.Action.NONE))
        .sorted(Comparator.comparing(Change::when))
        .toList();
  }

  static LoggedTable.Action action(LoggedTable.ForeignKey key, Change change) {
    return !Referenced.by(key).equals(change.of)
        ? LoggedTable.Action.NONE
        : change.now == null ? key.onDelete() : key.onUpdate();
  }

  /** Returns the values of some integer columns. An unsigned one wraps around. */
  static List<@Nullable Long> values(Batch rows, int[] columns, int row) {
    List<@Nullable Long> values = new ArrayList<>(columns.length);
    for (int column : columns) {
      Vector vector = rows.column(column);
      values.add(
          vector.isNull(row)
              ? null
              : vector.type().holdsBytes()
                  ? Decimals.get(vector, row).longValue()
                  : vector.value(row));
    }
    return values;
  }

  /** Notes when each row of a batch was logged. */
  abstract static class Timed implements ChangeLog.Listener {
    /** {@code cascades} is false if the session had turned foreign keys off. */
    record Origin(When when, ChangeLog.Operation operation, boolean cascades) {}

    private final List<Origin> origins = new ArrayList<>();
    private Origin event = new Origin(new When(0, 0, 0), ChangeLog.Operation.INSERT, false);

    abstract void changed(Batch rows, int row, boolean absent, Origin origin) throws IOException;

    @Override
    public final void begins(int number, ChangeLog.Operation operation, boolean cascades) {
      event = new Origin(new When(0, number, 0), operation, cascades);
    }

    @Override
    public final boolean wants(long transaction, int image) {
      return origins.add(
          new Origin(
              new When(transaction, event.when.event, image), event.operation, event.cascades));
    }

    @Override
    public final void changed(Batch rows, BitSet absent) throws IOException {
      for (int row = 0; row < rows.size(); row++) {
        changed(rows, row, absent.get(row), origins.get(row));
      }
      origins.clear();
    }
  }

  /**
   * Returns a listener for a parent's rows, which have just these columns and take them for their
   * key.
   */
  ChangeLog.Listener collector(Referenced columns) {
    int[] places = IntStream.range(0, columns.columns.size()).toArray();
    return new Timed() {
      @Override
      void changed(Batch rows, int row, boolean absent, Origin origin) {
        if (absent && origin.cascades()) {
          add(
              new Change(
                  origin.when(),
                  columns,
                  values(rows, places, row),
                  origin.operation() == ChangeLog.Operation.DELETE
                      ? null
                      : values(rows, places, row + 1)));
        }
      }
    };
  }
}

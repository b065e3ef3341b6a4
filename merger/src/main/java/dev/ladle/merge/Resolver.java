package dev.ladle.merge;

import dev.ladle.condition.Conditions;
import dev.ladle.edit.Constant;
import dev.ladle.edit.Draft;
import dev.ladle.rows.Batch;
import dev.ladle.rows.Schema;
import dev.ladle.sort.Cursor;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides what one key's row becomes, by applying each layer in turn. It writes nothing. */
final class Resolver {
  private final Layer.Role[] roles;
  private final ColumnRule[][] columnRules;
  private final MergeRules.Presence presence;
  private final int orderBy;
  private final Marks marks;
  private final @Nullable Predicate<Draft> deleteWhen;
  private final int[] tracked;
  private final List<Constant> trackedAfterChange;
  private final boolean[] takesNew;
  private final Draft draft;
  private boolean exists;
  private boolean marked;

  Resolver(Shape shape) {
    Schema schema = shape.schema();
    MergeRules rules = shape.rules();
    roles = shape.roles().toArray(Layer.Role[]::new);
    columnRules =
        IntStream.range(0, roles.length)
            .mapToObj(layer -> ColumnRule.forColumns(schema, shape.columnsSetBy(layer), rules))
            .toArray(ColumnRule[][]::new);
    presence = rules.presence();
    orderBy = rules.orderBy() == null ? -1 : schema.indexOf(rules.orderBy());
    marks = new Marks(schema, shape.describe());
    deleteWhen =
        presence.deleteWhen() == null
            ? null
            : Conditions.compile(presence.deleteWhen(), "--delete-when", schema, shape.format());
    tracked = Recorder.columns(rules.tracking()).stream().mapToInt(schema::indexOf).toArray();
    takesNew = new boolean[schema.size()];
    draft = new Draft(schema);
    trackedAfterChange = Recorder.valuesOfChangedRow(shape);
  }

  /** Whether a row that no layer mentions can change. */
  boolean changesUnmatched() {
    return presence.whenMissing() != MergeRules.WhenMissing.KEEP || deleteWhen != null;
  }

  /** The row that the last call decided on. */
  Draft draft() {
    return draft;
  }

  /** {@code old} is null for a new key, and {@code changes} for a key that no layer has. */
  Outcome resolve(@Nullable Batch old, int row, @Nullable Changes changes) {
    exists = old != null;
    if (old != null) {
      draft.pointAt(old, row);
    }
    boolean labelledDeleted = exists && marks.isLabelledDeleted(draft);
    boolean wasMarked = exists && marks.isMarked(draft);
    marked = wasMarked;
    for (int layer = 0; layer < roles.length; layer++) {
      Cursor fresh = changes == null ? null : changes.row(layer);
      apply(layer, fresh);
      if (exists && deleteWhen != null && roles[layer].hasRows()) {
        // A condition on the stamp must not take a row that has just changed for an old one.
        if (fresh != null
            && !trackedAfterChange.isEmpty()
            && (old == null || !draft.sameAs(old, row))) {
          trackedAfterChange.forEach(draft::set);
        }
        exists = !deleteWhen.test(draft);
      }
    }
    if (old == null || !exists) {
      return exists
          ? (marked ? Outcome.MARKED : Outcome.INSERTED)
          : old == null ? Outcome.ABSENT : Outcome.REMOVED;
    }
    for (int column : tracked) {
      draft.set(column, old.column(column), row);
    }
    boolean same = draft.sameAs(old, row);
    if (marked && !(wasMarked && same)) {
      return wasMarked ? Outcome.UPDATED_WHILE_MARKED : Outcome.MARKED;
    }
    if (marked) {
      return labelledDeleted || presence.whenMissing() == MergeRules.WhenMissing.MARK
          ? Outcome.STILL_MARKED
          : Outcome.UNCHANGED;
    }
    if (same && !(wasMarked && labelledDeleted)) {
      return Outcome.UNCHANGED;
    }

    return Outcome.UPDATED;
  }

  private void apply(int layer, @Nullable Cursor fresh) {
    Layer.Role role = roles[layer];
    if (role.hasRows() && fresh != null) {
      take(fresh.rows(), fresh.row(), columnRules[layer]);
      if (marked
          && role == Layer.Role.CORRECTIONS
          && presence.whenMissing() == MergeRules.WhenMissing.KEEP) {
        marked = marks.isMarked(draft);
      } else if (marked) {
        marks.unmark(draft, fresh.rows(), fresh.row());
        marked = false;
      }
    } else if (role.hasRows()) {
      vanish(presence.whenMissing());
    } else if (fresh != null) {
      vanish(
          role == Layer.Role.MARK_KEYS
              ? MergeRules.WhenMissing.MARK
              : MergeRules.WhenMissing.DELETE);
    }
  }

  private void take(Batch fresh, int row, ColumnRule[] rules) {
    if (!exists) {
      draft.pointAt(fresh, row);
      exists = presence.insertsNew();
      marked = false;
      return;
    }
    if (orderBy < 0 || draft.compare(orderBy, fresh.column(orderBy), row) <= 0) {
      // All decide before any value moves, since one column may follow another.
      for (int column = 0; column < rules.length; column++) {
        takesNew[column] = rules[column].takesNew(draft, fresh, row);
      }
      for (int column = 0; column < rules.length; column++) {
        if (takesNew[column]) {
          draft.set(column, fresh.column(column), row);
        }
      }
    }
  }

  private void vanish(MergeRules.WhenMissing how) {
    if (how == MergeRules.WhenMissing.DELETE) {
      exists = false;
    } else if (how == MergeRules.WhenMissing.MARK && exists && !marked) {
      marks.mark(draft);
      marked = true;
    }
  }
}

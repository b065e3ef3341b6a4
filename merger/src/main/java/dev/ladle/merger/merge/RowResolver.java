package dev.ladle.merger.merge;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.edit.Constant;
import dev.ladle.merger.edit.RowView;
import dev.ladle.merger.sort.Cursor;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides what one key's row becomes, by applying each input in turn. It writes nothing. */
final class RowResolver {
  private final MergeInput.Role[] roles;
  private final ColumnRule[][] columnRules;
  private final WhenMissing whenMissing;
  private final boolean insertsNew;
  private final int orderBy;
  private final DeleteMarks marks;
  private final @Nullable Predicate<RowView> deleteWhen;
  private final int[] tracked;
  private final List<Constant> trackedAfterChange;
  private final boolean[] takesNew;
  private final RowView draft;
  private boolean exists;
  private boolean marked;

  RowResolver(MergePlan plan) {
    Schema schema = plan.schema();
    MergeSpec spec = plan.spec();
    MergeRules rules = plan.rules();
    roles = plan.roles().toArray(MergeInput.Role[]::new);
    columnRules =
        IntStream.range(0, roles.length)
            .mapToObj(input -> ColumnRule.forColumns(schema, plan.columnsSetBy(input), spec))
            .toArray(ColumnRule[][]::new);
    whenMissing = rules.whenMissing();
    insertsNew = spec.insertsNew();
    orderBy = spec.orderBy() == null ? -1 : schema.indexOf(spec.orderBy());
    marks = new DeleteMarks(schema, rules);
    deleteWhen =
        rules.deleteWhen() == null
            ? null
            : Conditions.compile(rules.deleteWhen(), "--delete-when", schema, plan.format());
    tracked = ChangeRecorder.columns(rules).stream().mapToInt(schema::indexOf).toArray();
    takesNew = new boolean[schema.size()];
    draft = new RowView(schema);
    trackedAfterChange = ChangeRecorder.valuesOfChangedRow(plan);
  }

  /** True if a row that no input mentions can change. */
  boolean changesUnmatched() {
    return whenMissing != WhenMissing.KEEP || deleteWhen != null;
  }

  /** Returns the row that the last call decided on. */
  RowView draft() {
    return draft;
  }

  /** {@code old} is null for a new key, and {@code changes} is null for a key that no input has. */
  RowOutcome resolve(@Nullable Batch old, int row, @Nullable InputCursor changes) {
    exists = old != null;
    if (old != null) {
      draft.pointAt(old, row);
    }
    boolean labelledDeleted = exists && marks.isLabelledDeleted(draft);
    boolean wasMarked = exists && marks.isMarked(draft);
    marked = wasMarked;
    for (int input = 0; input < roles.length; input++) {
      Cursor incoming = changes == null ? null : changes.row(input);
      apply(input, incoming);
      if (exists && deleteWhen != null && roles[input].hasRows()) {
        // A condition on the stamp must not take a row that has just changed for an old one.
        if (incoming != null
            && !trackedAfterChange.isEmpty()
            && (old == null || !draft.sameAs(old, row))) {
          trackedAfterChange.forEach(draft::set);
        }
        exists = !deleteWhen.test(draft);
      }
    }
    if (old == null || !exists) {
      return exists
          ? (marked ? RowOutcome.MARKED : RowOutcome.INSERTED)
          : old == null ? RowOutcome.ABSENT : RowOutcome.REMOVED;
    }
    for (int column : tracked) {
      draft.set(column, old.column(column), row);
    }
    boolean same = draft.sameAs(old, row);
    if (marked && !(wasMarked && same)) {
      return wasMarked ? RowOutcome.UPDATED_WHILE_MARKED : RowOutcome.MARKED;
    }
    if (marked) {
      return labelledDeleted || whenMissing == WhenMissing.MARK
          ? RowOutcome.STILL_MARKED
          : RowOutcome.UNCHANGED;
    }
    if (same && !(wasMarked && labelledDeleted)) {
      return RowOutcome.UNCHANGED;
    }

    return RowOutcome.UPDATED;
  }

  private void apply(int input, @Nullable Cursor incoming) {
    MergeInput.Role role = roles[input];
    if (role.hasRows() && incoming != null) {
      take(incoming.rows(), incoming.row(), columnRules[input]);
      if (marked && role == MergeInput.Role.CORRECTIONS && whenMissing == WhenMissing.KEEP) {
        marked = marks.isMarked(draft);
      } else if (marked) {
        marks.unmark(draft, incoming.rows(), incoming.row());
        marked = false;
      }
    } else if (role.hasRows()) {
      vanish(whenMissing);
    } else if (incoming != null) {
      vanish(role == MergeInput.Role.MARK_KEYS ? WhenMissing.MARK : WhenMissing.DELETE);
    }
  }

  private void take(Batch incoming, int row, ColumnRule[] rules) {
    if (!exists) {
      draft.pointAt(incoming, row);
      exists = insertsNew;
      marked = false;
      return;
    }
    if (orderBy < 0 || draft.compare(orderBy, incoming.column(orderBy), row) <= 0) {
      // Every rule decides before any value changes, because one column may follow another.
      for (int column = 0; column < rules.length; column++) {
        takesNew[column] = rules[column].takesNew(draft, incoming, row);
      }
      for (int column = 0; column < rules.length; column++) {
        if (takesNew[column]) {
          draft.set(column, incoming.column(column), row);
        }
      }
    }
  }

  private void vanish(WhenMissing how) {
    if (how == WhenMissing.DELETE) {
      exists = false;
    } else if (how == WhenMissing.MARK && exists && !marked) {
      marks.mark(draft);
      marked = true;
    }
  }
}

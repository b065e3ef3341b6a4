package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.UsageException;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.condition.HiddenValues;
import dev.ladle.merger.edit.RowView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** Selects the rows that meet a condition. */
public final class ByCondition extends Selector {
  private static final String OPTION = "--where";

  private final String condition;

  public ByCondition(String condition) {
    this.condition = condition;
  }

  @Override
  List<String> columns(CommonColumns common) {
    List<String> columns =
        Conditions.columns(condition, OPTION, common.all()).stream()
            .map(CommonColumns::folded)
            .distinct()
            .toList();
    if (columns.isEmpty()) {
      throw new UsageException(
          "--where names no column of the table. Choose from: %s.",
          String.join(", ", common.all().names()));
    }
    return columns;
  }

  @Override
  IntPredicate test(CommonRows rows, Set<String> absent) {
    CommonColumns common = rows.common();
    Schema schema =
        new Schema(
            common.all().names().stream().map(name -> new Column(name, rows.type(name))).toList());
    Map<String, Function<String, List<String>>> spellings = new HashMap<>();
    common
        .hashed()
        .forEach(
            name -> spellings.put(name, typed -> hashes(typed, requireNonNull(common.hash()))));
    Predicate<RowView> test =
        Conditions.compile(
            condition,
            OPTION,
            schema,
            rows.values().format(),
            new HiddenValues(absent, common.hashed(), spellings));
    RowView view = new RowView(schema);
    List<String> present = new ArrayList<>(columns(common));
    present.removeAll(absent);
    for (String name : absent) {
      Vector none = new Vector(rows.type(name));
      none.addNull();
      view.set(schema.indexOf(name), none, 0);
    }
    int[] places = present.stream().mapToInt(schema::indexOf).toArray();
    return row -> {
      for (int i = 0; i < places.length; i++) {
        view.set(places[i], rows.column(present.get(i)), row);
      }
      return test.test(view);
    };
  }
}

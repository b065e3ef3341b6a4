package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.merger.condition.Literals;
import dev.ladle.tables.manifest.ColumnChoices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/** Selects the rows that name one of some people in a person column. */
public final class ByPerson extends Selector {
  /** Says that the table has none of the columns. */
  public static final class NoSuchColumnException extends LadleException {
    NoSuchColumnException(String message) {
      super(message);
    }
  }

  /** Two people may be typed alike, so a value has a list of them. */
  private record Values(Map<Object, List<Integer>> people) {}

  private final List<String> columns;
  private final List<String> people;
  private final Map<List<Object>, Values> parsed = new java.util.concurrent.ConcurrentHashMap<>();
  private final Set<Integer> found = java.util.concurrent.ConcurrentHashMap.newKeySet();

  public ByPerson(List<String> columns, List<String> people) {
    this.columns = columns;
    this.people = people;
  }

  @Override
  List<String> columns(CommonColumns common) {
    ColumnChoices choices = common.latest().choices();
    List<String> names =
        columns.stream().map(choices::storedName).map(CommonColumns::folded).toList();
    if (names.stream().noneMatch(name -> common.all().indexOf(name) >= 0 || choices.hides(name))) {
      throw new NoSuchColumnException(
          "--person-column names "
              + Words.quoted(String.join(",", columns))
              + ", but there is no such column. Choose from: "
              + String.join(", ", common.all().names())
              + ".");
    }
    names.stream()
        .filter(name -> !choices.hides(name))
        .forEach(name -> common.all().require(name, "--person-column"));
    return names;
  }

  @Override
  IntPredicate test(CommonRows rows, Set<String> absent) {
    IntPredicate any = row -> false;
    for (String column : columns(rows.common())) {
      if (!absent.contains(column)) {
        Values values =
            parsed.computeIfAbsent(
                List.of(rows.type(column), rows.common().hashed().contains(column)),
                kind -> parse(rows, column));
        IntPredicate before = any;
        any =
            row -> {
              Object value = rows.value(column, row);
              List<Integer> named = value == null ? null : values.people.get(value);
              if (named != null) {
                found.addAll(named);
              }
              return before.test(row) || named != null;
            };
      }
    }
    return any;
  }

  private Values parse(CommonRows rows, String column) {
    CommonColumns common = rows.common();
    ColumnType type = rows.type(column);
    Map<Object, List<Integer>> values = new HashMap<>();
    for (int person = 0; person < people.size(); person++) {
      String typed = people.get(person);
      for (String text :
          common.hashed().contains(column)
              ? hashes(typed, requireNonNull(common.hash()))
              : List.of(typed)) {
        // A number that is too large for the column's type is simply not in it.
        Vector value = new Vector(type.integerBits() > 0 ? ColumnType.decimal(38, 0) : type);
        try {
          new Literals(rows.values().format()).parse(text, value);
        } catch (ValueParser.BadValueException e) {
          throw new LadleException(
              "Person number %s of the request cannot be in the column %s, which needs %s. Correct"
                  + " that one, or the table's --person-column.",
              person + 1, column, type.integerBits() > 0 ? "a whole number" : e.getMessage());
        }
        values
            .computeIfAbsent(
                requireNonNull(rows.values().comparable(value, 0)), absent -> new ArrayList<>())
            .add(person);
      }
    }
    return new Values(values);
  }

  @Override
  Set<Integer> found() {
    return Set.copyOf(found);
  }
}

package dev.ladle.merger.merge;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.merger.edit.RowView;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Chooses, for one column of a key that both sides have, whose value stays. */
interface ColumnRule {
  boolean takesNew(RowView old, Batch incoming, int row);

  /**
   * Returns a rule for each column of the result, for a new side that has only the {@code supplied}
   * ones.
   */
  static ColumnRule[] forColumns(Schema schema, Schema supplied, MergeSpec spec) {
    Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    spec.rules()
        .columnRules()
        .forEach(
            (column, rule) -> {
              if (!column.equals("*")) {
                schema.require(column, "--rule");
              }
              if (names.put(column, rule.strip()) != null
                  || spec.key().stream().anyMatch(column::equalsIgnoreCase)) {
                throw new UsageException(
                    "--rule names "
                        + column
                        + ", which has a rule already or is part of the key. Leave it out.");
              }
            });
    spec.key().forEach(column -> names.put(column, "keep"));
    names.putIfAbsent("*", "replace");
    return IntStream.range(0, schema.size())
        .mapToObj(column -> of(column, schema, supplied, names, 0))
        .toArray(ColumnRule[]::new);
  }

  private static ColumnRule of(
      int column, Schema schema, Schema supplied, Map<String, String> names, int depth) {
    String name = requireNonNull(names.getOrDefault(schema.name(column), names.get("*")));
    ColumnRule rule;
    String leaderName = leaderOf(name).orElse(null);
    if (leaderName != null) {
      if (depth > schema.size()) {
        throw new UsageException(
            "--rule makes "
                + schema.name(column)
                + " follow itself. Give the column that leads a rule of its own.");
      }
      int leader = schema.require(leaderName, "--rule");
      ColumnRule leads = of(leader, schema, supplied, names, depth + 1);
      rule =
          (old, incoming, row) ->
              leads.takesNew(old, incoming, row)
                  && !old.holds(leader, incoming.column(leader), row);
    } else {
      rule = named(name, column);
    }
    return supplied.indexOf(schema.name(column)) >= 0 ? rule : named("keep", column);
  }

  /** Returns the column that a rule such as {@code follow:score} names. */
  static Optional<String> leaderOf(String rule) {
    String[] parts = rule.strip().split(":", 2);
    return parts.length == 2 && parts[0].equalsIgnoreCase("follow")
        ? Optional.of(parts[1].strip())
        : Optional.empty();
  }

  private static ColumnRule named(String name, int column) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "replace" -> (old, incoming, row) -> true;
      case "keep" -> (old, incoming, row) -> false;
      case "coalesce" -> (old, incoming, row) -> !incoming.column(column).isNull(row);
      case "greatest" ->
          (old, incoming, row) -> old.compare(column, incoming.column(column), row) < 0;
      case "least" ->
          (old, incoming, row) ->
              !incoming.column(column).isNull(row)
                  && (old.isNull(column) || old.compare(column, incoming.column(column), row) > 0);
      default ->
          throw new UsageException(
              "--rule has the unknown rule "
                  + Words.quoted(name)
                  + ". Use replace, keep, coalesce, greatest, least or follow:COL.");
    };
  }
}

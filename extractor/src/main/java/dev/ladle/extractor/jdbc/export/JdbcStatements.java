package dev.ladle.extractor.jdbc.export;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.UpdateKey;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The statements that write one row. Each later one runs only if the one before changed nothing.
 *
 * @param insert the plain INSERT, which ends with {@code row}
 */
public record JdbcStatements(List<Step> steps, String insert, String row) {
  /** {@code order} gives the field that each placeholder takes. */
  public record Step(String text, List<Integer> order) {}

  static JdbcStatements of(
      ExportMode mode,
      Relation into,
      List<JdbcColumn> fields,
      Dialect dialect,
      Supplier<String> call) {
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    List<String> names = fields.stream().map(field -> field.column().sql()).toList();
    List<String> values = fields.stream().map(field -> field.placeholder(dialect)).toList();
    String row = "(" + String.join(", ", values) + ")";

    Step insert =
        new Step(
            "INSERT INTO "
                + into.from()
                + " ("
                + String.join(", ", names)
                + ")"
                + dialect.insertOptions()
                + " VALUES "
                + row,
            all);
    if (mode instanceof ExportMode.Insert || mode instanceof ExportMode.Call) {
      Step only =
          mode instanceof ExportMode.Insert
              ? insert
              : new Step(call.get().replace(Sql.INLINE_MARK, into.from() + row), all);
      return new JdbcStatements(List.of(only), insert.text, row);
    }
    UpdateKey key = UpdateKey.of(mode, into, fields);
    // If every column is in the key, setting the key to itself finds the row.

    List<Integer> set = key.others().isEmpty() ? key.key() : key.others();
    Step update =
        new Step(
            "UPDATE "
                + into.from()
                + " SET "
                + set.stream().map(i -> names.get(i) + " = " + values.get(i)).collect(joining(", "))
                + " WHERE "
                + key.key().stream()
                    .map(i -> names.get(i) + " = " + values.get(i))
                    .collect(joining(" AND ")),
            Stream.concat(set.stream(), key.key().stream()).toList());
    if (mode instanceof ExportMode.Update) {
      return new JdbcStatements(List.of(update), insert.text, row);
    }
    return new JdbcStatements(
        dialect
            .upsert(
                new Dialect.Upsert(
                    into,
                    insert.text,
                    names,
                    values,
                    key.key().stream().map(names::get).toList(),
                    key.others().stream().map(names::get).toList()))
            .map(
                bound ->
                    List.of(
                        new Step(
                            bound.text(), bound.columns().stream().map(names::indexOf).toList())))
            .orElse(List.of(update, insert)),
        insert.text,
        row);
  }

  String text() {
    return steps.stream().map(Step::text).collect(joining("; and if no row matches: "));
  }

  /** Returns the first statement for several rows. It must start with the plain INSERT. */
  public String forRows(int rows) {
    return insert + (", " + row).repeat(rows - 1) + steps.get(0).text.substring(insert.length());
  }
}

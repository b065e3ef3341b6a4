package dev.ladle.extractor.mysql.export;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.UpdateKey;
import dev.ladle.extractor.schema.Relation;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statement that writes rows.
 *
 * @param values the part that an INSERT repeats for each row; empty if the statement takes only one
 * @param order the field that each of a row's placeholders takes
 */
record RowStatement(String start, String values, String end, List<Integer> order) {

  static RowStatement of(ExportMode mode, Relation into, List<MySqlColumn> fields) {
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    String values = fields.stream().map(MySqlColumn::placeholder).collect(joining(", ", "(", ")"));
    if (mode instanceof ExportMode.Call) {
      return new RowStatement("CALL " + into.from() + values, "", "", all);
    }
    UpdateKey key = UpdateKey.of(mode, into, fields);
    if (mode instanceof ExportMode.Update) {
      return new RowStatement(
          "UPDATE "
              + into.from()
              + " SET "
              + equations(key.others(), fields, ", ")
              + " WHERE "
              + equations(key.key(), fields, " AND "),
          "",
          "",
          key.othersThenKey());
    }
    String insert = "INSERT INTO " + into.from() + " (" + columnList(fields) + ") VALUES ";
    if (mode instanceof ExportMode.Upsert) {
      // If every column is in the key, setting the key to itself ignores the duplicate.
      return new RowStatement(
          insert,
          values,
          " ON DUPLICATE KEY UPDATE "
              + (key.others().isEmpty() ? all : key.others())
                  .stream()
                      .map(field -> fields.get(field).column().sql())
                      .map(name -> name + " = VALUES(" + name + ")")
                      .collect(joining(", ")),
          all);
    }
    return new RowStatement(insert, values, "", all);
  }

  boolean takesManyRows() {
    return !values.isEmpty();
  }

  String text(int rows) {
    return start + String.join(", ", Collections.nCopies(rows, values)) + end;
  }

  static String columnList(List<MySqlColumn> fields) {
    return fields.stream().map(field -> field.column().sql()).collect(joining(", "));
  }

  private static String equations(List<Integer> which, List<MySqlColumn> fields, String separator) {
    return which.stream()
        .map(fields::get)
        .map(field -> field.column().sql() + " = " + field.placeholder())
        .collect(joining(separator));
  }

  void bind(PreparedStatement statement, List<List<@Nullable Object>> rows) throws SQLException {
    int position = 1;
    for (List<@Nullable Object> row : rows) {
      for (int field : order) {
        bind(statement, position++, row.get(field));
      }
    }
  }

  /** The driver's {@code setObject} searches for the type of every value. */
  private static void bind(PreparedStatement statement, int position, @Nullable Object value)
      throws SQLException {
    if (value instanceof String text) {
      statement.setString(position, text);
    } else if (value instanceof Long number) {
      statement.setLong(position, number);
    } else {
      statement.setObject(position, value);
    }
  }
}

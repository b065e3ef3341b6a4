package dev.ladle.extractor.mysql.export;

import static java.util.stream.Collectors.joining;

import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.UpdateKey;
import dev.ladle.extractor.schema.Relation;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statement that writes one row.
 *
 * @param order the field that each placeholder takes
 */
record RowStatement(String text, List<Integer> order) {

  static RowStatement of(ExportMode mode, Relation into, List<MySqlColumn> fields) {
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    String values = fields.stream().map(MySqlColumn::placeholder).collect(joining(", ", "(", ")"));
    if (mode instanceof ExportMode.Call) {
      return new RowStatement("CALL " + into.from() + values, all);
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
          key.othersThenKey());
    }
    String insert = "INSERT INTO " + into.from() + " (" + columnList(fields) + ") VALUES " + values;
    if (mode instanceof ExportMode.Upsert) {
      // If every column is in the key, setting the key to itself ignores the duplicate.
      return new RowStatement(
          insert
              + " ON DUPLICATE KEY UPDATE "
              + (key.others().isEmpty() ? all : key.others())
                  .stream()
                      .map(field -> fields.get(field).column().sql())
                      .map(name -> name + " = VALUES(" + name + ")")
                      .collect(joining(", ")),
          all);
    }
    return new RowStatement(insert, all);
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

  void bind(PreparedStatement statement, List<@Nullable Object> row) throws SQLException {
    for (int i = 0; i < order.size(); i++) {
      statement.setObject(i + 1, row.get(order.get(i)));
    }
  }
}

package dev.ladle.extractor.mysql.export;

import static java.util.stream.Collectors.joining;

import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statement that writes one row.
 *
 * @param order the field that each placeholder takes
 */
record RowStatement(String text, List<Integer> order) {

  static RowStatement of(ExportMode mode, Relation into, List<ExportColumn> fields) {
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    String values = fields.stream().map(ExportColumn::placeholder).collect(joining(", ", "(", ")"));
    if (mode instanceof ExportMode.Call) {
      return new RowStatement("CALL " + into.from() + values, all);
    }
    if (mode instanceof ExportMode.Update update) {
      List<Integer> key = key(into, update.key(), fields);
      List<Integer> others = all.stream().filter(field -> !key.contains(field)).toList();
      if (others.isEmpty()) {
        throw new UsageException(
            "--update-key names every exported column, so there is nothing to update. Add"
                + " --update-mode allowinsert to add the missing rows.");
      }
      return new RowStatement(
          "UPDATE "
              + into.from()
              + " SET "
              + equations(others, fields, ", ")
              + " WHERE "
              + equations(key, fields, " AND "),
          Stream.concat(others.stream(), key.stream()).toList());
    }
    String insert = "INSERT INTO " + into.from() + " (" + columnList(fields) + ") VALUES " + values;
    if (mode instanceof ExportMode.Upsert upsert) {
      List<Integer> key = key(into, upsert.key(), fields);
      // If every column is in the key, setting the key to itself ignores the duplicate.
      return new RowStatement(
          insert
              + " ON DUPLICATE KEY UPDATE "
              + all.stream()
                  .filter(field -> !key.contains(field) || key.size() == all.size())
                  .map(field -> fields.get(field).column().sql())
                  .map(name -> name + " = VALUES(" + name + ")")
                  .collect(joining(", ")),
          all);
    }
    return new RowStatement(insert, all);
  }

  static String columnList(List<ExportColumn> fields) {
    return fields.stream().map(field -> field.column().sql()).collect(joining(", "));
  }

  private static List<Integer> key(Relation table, List<String> names, List<ExportColumn> fields) {
    List<SourceColumn> written = fields.stream().map(ExportColumn::column).toList();
    List<SourceColumn> key = table.require(names, "--update-key");
    if (!written.containsAll(key)) {
      throw new UsageException(
          "--update-key names a column that is not exported. Choose from: "
              + String.join(", ", Relation.names(written))
              + ".");
    }
    return key.stream().map(written::indexOf).distinct().toList();
  }

  private static String equations(
      List<Integer> which, List<ExportColumn> fields, String separator) {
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

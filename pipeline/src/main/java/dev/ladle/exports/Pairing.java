package dev.ladle.exports;

import dev.ladle.load.Target;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.partition.Dataset;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import java.util.List;
import java.util.function.Function;

/**
 * Which column of the files goes to which column in MySQL.
 *
 * @param positions for each of {@code columns}, its place in the files
 */
record Pairing(List<SourceColumn> columns, List<Integer> positions) {
  /**
   * {@code named} is what {@code --columns} lists. Text goes by position, as it does for Sqoop,
   * unless only its manifest's names make sense of it.
   */
  static Pairing of(Dataset data, Target target, List<SourceColumn> named) {
    Relation table = target.relation();
    Schema schema = data.schema();
    List<SourceColumn> listed = named.isEmpty() ? table.columns() : named;
    boolean namesFit =
        named.isEmpty()
            ? schema.names().stream().allMatch(name -> table.find(name).isPresent())
            : named.stream().allMatch(column -> schema.indexOf(column.name()) >= 0);
    boolean text = !data.format().isParquet();
    if (text && listed.size() == schema.size() && !(namesFit && named.isEmpty())) {
      return writable(target, listed, listed::indexOf);
    }
    if (!namesFit) {
      throw new LadleException(
          data.directory()
              + " has the columns "
              + String.join(", ", schema.names())
              + ", which do not match "
              + (named.isEmpty() ? "those of " + table.name() : "--columns")
              + ": "
              + String.join(", ", Relation.names(listed))
              + ". Name the ones that both have with --columns.");
    }
    return writable(
        target,
        listed.stream().filter(column -> schema.indexOf(column.name()) >= 0).toList(),
        column -> schema.indexOf(column.name()));
  }

  private static Pairing writable(
      Target target, List<SourceColumn> columns, Function<SourceColumn, Integer> position) {
    List<SourceColumn> writable = columns.stream().filter(target::takesValue).toList();
    if (writable.isEmpty()) {
      throw new LadleException(
          "MySQL computes every one of these columns itself. Name others with --columns.");
    }
    return new Pairing(writable, writable.stream().map(position).toList());
  }

  Schema schema(Schema files) {
    return new Schema(positions.stream().map(files.columns()::get).toList());
  }
}

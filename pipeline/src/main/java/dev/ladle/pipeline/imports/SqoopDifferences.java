package dev.ladle.pipeline.imports;

import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.formats.TextLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Says how the result of one import differs from what Sqoop made of the same options. */
final class SqoopDifferences {
  private SqoopDifferences() {}

  static List<String> of(ImportLayout rows, boolean intoHive, IfExists rule) {
    List<String> differences = new ArrayList<>();
    List<SourceColumn> columns = rows.mapping().columns();
    TextLayout text = rows.format().textLayout();
    if (text != null && !text.raw() && text.escape().isEmpty() && text.enclosure().isEmpty()) {
      note(
          differences,
          columns,
          column -> column.type().holdsCharacters(),
          "A delimiter left inside a value of %s stops the run, where Sqoop wrote a broken row.");
    }
    if (!rows.mapping().style().likeSqoop()) {
      note(
          differences,
          columns,
          column -> column.type().isDate() || column.type().family() == SourceType.Family.DECIMAL,
          "%s get real date, time and decimal types, where Sqoop stored milliseconds and text.");
    } else if (intoHive) {
      note(
          differences,
          columns,
          column -> column.type().family() == SourceType.Family.DECIMAL,
          "%s keep every digit, where Sqoop passed them through a double.");
    }
    note(
        differences,
        columns,
        column -> column.type().allowsZeroDate(),
        "A zero date in %s becomes NULL with a warning, where Sqoop failed.");
    if (intoHive) {
      differences.add(
          "Rows go straight to the table's directory, and a value that does not fit its Hive type"
              + " stops the run, where Sqoop gave NULL or cut it.");
    }
    if (rule.action() == IfExists.Action.REPLACE) {
      differences.add(
          "The old rows stay until the new ones are complete, where Sqoop deleted them first.");
    }
    return differences;
  }

  private static void note(
      List<String> differences,
      List<SourceColumn> columns,
      Predicate<SourceColumn> affected,
      String sentence) {
    List<String> names = Relation.names(columns.stream().filter(affected).toList());
    if (!names.isEmpty()) {
      differences.add(sentence.replace("%s", String.join(", ", names)));
    }
  }
}

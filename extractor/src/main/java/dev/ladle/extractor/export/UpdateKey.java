package dev.ladle.extractor.export;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which of the written columns identify a row, and which are set. Both are positions. */
public record UpdateKey(List<Integer> key, List<Integer> others) {
  public static UpdateKey of(ExportMode mode, Relation table, List<? extends ExportColumn> fields) {
    List<SourceColumn> written = fields.stream().map(ExportColumn::column).toList();
    List<SourceColumn> columns = table.require(mode.key(), "--update-key");
    if (!written.containsAll(columns)) {
      throw new UsageException(
          "--update-key names a column that is not exported. Choose from: "
              + String.join(", ", Relation.names(written))
              + ".");
    }
    List<Integer> key = columns.stream().map(written::indexOf).distinct().toList();
    List<Integer> others =
        IntStream.range(0, written.size()).filter(field -> !key.contains(field)).boxed().toList();
    if (others.isEmpty() && mode instanceof ExportMode.Update) {
      throw new UsageException(
          "--update-key names every exported column, so there is nothing to update. Add"
              + " --update-mode allowinsert to add the missing rows.");
    }
    return new UpdateKey(key, others);
  }

  /** Returns the positions in the order in which an UPDATE takes them. */
  public List<Integer> othersThenKey() {
    return Stream.concat(others.stream(), key.stream()).toList();
  }

  public static void warnIfUnindexed(
      ExportMode mode, Relation target, String product, Reporter reporter) {
    if (target.isTable()
        && !mode.key().isEmpty()
        && Relation.names(target.require(mode.key(), "--update-key")).stream()
            .noneMatch(target::isIndexed)) {
      reporter.warning(
          Warning.NO_INDEX,
          "No index starts with a column of --update-key, so %s scans %s for each row. Create one.",
          product,
          target.name());
    }
  }
}

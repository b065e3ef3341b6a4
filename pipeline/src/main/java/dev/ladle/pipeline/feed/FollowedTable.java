package dev.ladle.pipeline.feed;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.merger.condition.Literals;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A table as its log shows it at the end of some periods. Only in the first of them do its columns
 * change.
 *
 * @param courses each shard's way through that first period
 * @param relations each shard as it then was
 * @param logs each shard's log
 * @param atPresent whether the table still has those columns, and so can be read in their place
 */
public record FollowedTable(
    List<SyncPeriod> periods,
    Map<String, Course> courses,
    Map<String, Relation> relations,
    Map<String, ChangeLog> logs,
    boolean atPresent) {
  /** Returns the source's new name for each old one. */
  public Map<String, String> renamed() {
    Map<String, String> renamed = new TreeMap<>();
    courses
        .values()
        .forEach(course -> course.origins().forEach((now, old) -> renamed.put(old, now)));
    renamed.entrySet().removeIf(column -> column.getKey().equals(column.getValue()));
    return renamed;
  }

  /** {@code table} has been opened on the {@link #relations}. */
  public SourceChanges changes(Provenance.Source was, SourceTable table) throws IOException {
    Course course = courses.get("");
    if (course == null) {
      return SourceChanges.NONE;
    }
    ColumnChoices choices = table.source().choices();
    List<SourceColumn> added =
        table.mapping().columns().stream()
            .filter(
                column ->
                    course
                        .last()
                        .find(choices.sourceName(column.name()))
                        .filter(logged -> !course.origins().containsKey(logged.name()))
                        .isPresent())
            .toList();
    Map<String, String> filled = new TreeMap<>();
    for (SourceColumn column : added) {
      Alteration.Fill fill = course.fills().get(choices.sourceName(column.name()));
      if (fill != null && !column.isAlwaysNull()) {
        RowMapping constant =
            table
                .storedAs(table.schema())
                .mapping()
                .withColumns(
                    List.of(column.declaredAs(fill.type()).selectedAs(column.name(), fill.sql())));
        Batch value =
            table
                .source()
                .lengthCheck()
                .apply(
                    constant
                        .masker()
                        .apply(
                            requireNonNull(logs.get(""))
                                .evaluate(table.first().relation(), constant)));
        Optional.ofNullable(new Literals(constant.style().format()).show(value, 0).get(0))
            .ifPresent(text -> filled.put(column.name(), text));
      }
    }
    return new SourceChanges(
        renamed(),
        was.mysqlTypes().keySet().stream()
            .filter(
                name ->
                    course
                        .first()
                        .find(was.choices().sourceName(name))
                        .filter(old -> !course.origins().containsValue(old.name()))
                        .isPresent())
            .toList(),
        List.of(),
        Relation.names(added),
        filled);
  }
}

package dev.ladle.pipeline.feed.log;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.LengthCheck;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.logged.Course;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ways of a table's ancestors through a part of the log, from which its cascades are worked
 * out.
 */
record Ancestry(Links links, LoggedTable table, Map<LoggedTable.Ancestor, Course> courses) {
  /** Returns null if they cannot be, so that each cascade is a gap. */
  static @Nullable Ancestry of(
      Links links, ChangeLog.Range range, LoggedTable table, long from, long to)
      throws IOException {
    if (!links.suit(table)) {
      return null;
    }
    Map<LoggedTable.Ancestor, Course> courses = new LinkedHashMap<>();
    for (LoggedTable.Ancestor ancestor : requireNonNull(table.ancestors())) {
      Course course =
          Course.of(
              range.of(ancestor),
              ancestor.definition(),
              ancestor.key(),
              from,
              to,
              Course.Losses.ARE_GAPS,
              false);
      // The copy itself can follow a rename of its foreign keys.
      LoggedTable.Ancestor fixed =
          ancestor.name().equals(links.ownName())
              ? ancestor.with(LoggedTable.of(List.of()))
              : ancestor;
      if (course.gap() != null
          || Links.columnsOf(fixed, table).stream().anyMatch(course.touched()::contains)) {
        return null;
      }
      courses.put(ancestor, course);
    }
    return new Ancestry(links, table, courses);
  }

  /** Returns the ancestors as they are in the end. */
  List<LoggedTable.Ancestor> last() {
    return courses.entrySet().stream()
        .map(each -> each.getKey().with(each.getValue().last()))
        .toList();
  }

  /**
   * Gives {@code out} the table's {@code logged} changes, and between them those that cascades
   * made.
   */
  ValueLosses cascade(
      LogRange own,
      SourceTable copied,
      OldRows old,
      Tasks.Work<ChangeLog.Listener, ValueLosses> logged,
      ChangeLog.Listener out,
      Workspace files)
      throws IOException {
    ParentChanges parents = new ParentChanges(Links.keysOf(table));
    Selection all = Selection.all(own.shard().relation());
    for (Map.Entry<LoggedTable.Ancestor, Course> each : courses.entrySet()) {
      LoggedTable.Ancestor ancestor = each.getKey();
      for (ParentChanges.Referenced columns : parents.referencedIn(ancestor.name())) {
        RowMapping mapping = links.mapping(ancestor.definition(), columns.columns());
        each.getValue()
            .read(
                own.range().of(ancestor),
                all,
                mapping,
                mapping.columns(),
                ChangeLog.Image.AFTER,
                parents.collector(columns));
      }
      if (links.between(table).contains(ancestor)) {
        passThrough(ancestor, own, parents, old.loaded(), files);
      }
    }
    List<LoggedTable.ForeignKey> keys = own.course().last().keys();
    if (parents.reaching(keys).isEmpty()) {
      return logged.run(out);
    }
    checkFollowable(keys, parents, copied, old.base().rules(), own.course().last());
    return new Cascade(
            links.ownName(),
            copied.schema(),
            copied.key(),
            keys,
            copied.source().choices()::storedName,
            parents,
            out)
        .run(old, logged, files);
  }

  private void passThrough(
      LoggedTable.Ancestor ancestor,
      LogRange own,
      ParentChanges parents,
      boolean loaded,
      Workspace files)
      throws IOException {
    ChangeLog.Range range = own.range().of(ancestor);
    Course course = requireNonNull(courses.get(ancestor));
    Selection all = Selection.all(own.shard().relation());
    RowMapping mapping = links.mapping(ancestor.definition(), Links.columnsOf(ancestor, table));
    List<SourceColumn> key = mapping.columns().subList(0, ancestor.key().size());
    Dataset rows = links.rowsOf(ancestor);
    if (own.undoUntil() > own.cut().order()
        && range.gaps(course.last(), own.cut().order(), own.undoUntil()).isPresent()) {
      return;
    }
    try (ChangeFile out =
        new ChangeFile(mapping.schema(), List.of(), Formats.DEFAULT, files.aside().directory())) {
      new Cascade(
              ancestor.name(),
              mapping.schema(),
              ancestor.key(),
              ancestor.definition().keys(),
              name -> name,
              parents,
              out)
          .run(
              new OldRows(new MergeBase(rows, MergeRules.PLAIN), loaded, false),
              listener -> course.read(range, all, mapping, key, ChangeLog.Image.AFTER, listener),
              files);
      Course.unchanged(course.last(), own.cut().order(), own.undoUntil())
          .read(range, all, mapping, key, ChangeLog.Image.BEFORE, out.undoing(true));
      links.store(
          own.cut().position(),
          ancestor,
          table,
          rows,
          new LoggedRows.Split(
                  new FileLayout(Formats.DEFAULT, mapping.schema()),
                  ancestor.key(),
                  new LengthCheck(Map.of()),
                  files,
                  links.request().context().local())
              .of(out.finish(), ValueLosses.NONE, Reporter.NONE),
          loaded);
    }
  }

  /**
   * The copy must hold the foreign keys as the source does, and nothing else in it may depend on
   * one that changes.
   */
  private void checkFollowable(
      List<LoggedTable.ForeignKey> keys,
      ParentChanges parents,
      SourceTable copied,
      MergeRules rules,
      LoggedTable definition) {
    ColumnChoices choices = copied.source().choices();
    List<String> ownColumns =
        parents.referencedIn(links.ownName()).stream()
            .flatMap(columns -> columns.columns().stream())
            .toList();
    for (String column :
        Stream.concat(keys.stream().flatMap(key -> key.columns().stream()), ownColumns.stream())
            .toList()) {
      String name = choices.storedName(column);
      int place = copied.schema().indexOf(name);
      ColumnType type = place < 0 ? null : copied.schema().type(place);
      boolean ruled =
          !copied.key().contains(name)
              && rules.columnRules().entrySet().stream()
                  .anyMatch(
                      rule ->
                          (rule.getKey().equals("*") || rule.getKey().equalsIgnoreCase(name))
                              && !rule.getValue().strip().equalsIgnoreCase("replace"));
      if (type == null
          || choices.hides(column)
          || ruled
          || (type.integerBits() == 0 && !type.equals(ColumnType.decimal(20, 0)))) {
        throw new ReloadNeededException(
            "a change can have cascaded through "
                + column
                + ", which is not copied as a plain integer");
      }
    }
    List<String> conditions =
        Stream.of(copied.source().filter(), rules.deleteWhen()).filter(Objects::nonNull).toList();
    if (!ownColumns.isEmpty() && !conditions.isEmpty()) {
      throw new ReloadNeededException(
          "a change can have cascaded through rows that the copy leaves out");
    }
    for (LoggedTable.ForeignKey key : keys) {
      boolean updates =
          (key.onDelete() == LoggedTable.Action.SET_NULL && !ownColumns.isEmpty())
              || parents.reaching(List.of(key)).stream()
                  .anyMatch(
                      change ->
                          change.now() != null || key.onDelete() == LoggedTable.Action.SET_NULL);
      boolean used =
          definition.columns().stream()
                  .anyMatch(column -> column.is(LoggedTable.LoggedColumn.GENERATED))
              || Stream.concat(conditions.stream(), choices.added().values().stream())
                  .anyMatch(
                      sql ->
                          key.columns().stream()
                              .anyMatch(
                                  column ->
                                      Course.mentions(sql, column)
                                          || Course.mentions(sql, choices.storedName(column))));
      if (updates && used) {
        throw new ReloadNeededException(
            "a cascade can have changed "
                + String.join(", ", key.columns())
                + ", on which a condition or a computed column may depend");
      }
    }
  }
}

package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.TypeChange;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How a table's columns differ from those of its snapshot, and what the snapshot's must become. */
final class SchemaDrift {
  private final List<Column> columns;
  private final List<TableChange> changes = new ArrayList<>();

  /**
   * @param known what the stored columns have followed already
   * @param logged whether the log shows all that has been done to the table
   * @param fills whether one column can be read for the stored rows
   */
  SchemaDrift(
      Schema stored,
      Provenance.@Nullable Source was,
      SourceTable table,
      SourceChanges known,
      boolean logged,
      boolean fills) {
    known
        .dropped()
        .forEach(
            name ->
                changes.add(
                    new TableChange.Dropped(
                        name, logged || table.first().relation().find(name).isEmpty(), false)));
    columns = new ArrayList<>(stored.columns());
    Map<String, String> typesBefore = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (was != null) {
      typesBefore.putAll(was.mysqlTypes());
    }
    RowMapping mapping = table.mapping();
    for (SourceColumn column : mapping.columns()) {
      int index = stored.indexOf(column.name());
      String before = typesBefore.remove(column.name());
      if (index < 0 || (was != null && before == null)) {
        changes.add(
            new TableChange.Added(
                column.name(),
                was == null || (was.selected().isEmpty() && !was.choices().excludes(column.name())),
                known.added().contains(column.name())
                    ? TableChange.Cost.REWRITE
                    : fills ? TableChange.Cost.FILL : TableChange.Cost.RELOAD));
        add(column, column.storedType(mapping.style()), index);
      } else if (was != null && column.name().equals(was.shardColumn())) {
        noteShards(was, table.source());
      } else if (before != null
          && !column
              .declaredAs(before)
              .type()
              .canonicalName()
              .equals(column.type().canonicalName())) {
        alter(column, column.declaredAs(before), table, index);
      }
    }
    typesBefore
        .keySet()
        .forEach(
            name ->
                changes.add(
                    new TableChange.Dropped(
                        name,
                        table.first().relation().find(name).isEmpty(),
                        !known.cleared().contains(name))));
    if (was != null && !logged) {
      noteMovedColumns(was, table.source());
      noteNewVersions(was, table);
    }
  }

  /** A reload needs no such note, and a change of the user's choices renames nothing. */
  SchemaDrift doubting(List<String> lookalikes) {
    if (changes.stream().anyMatch(TableChange::ofSource)
        && changes.stream()
            .allMatch(change -> change.cost().compareTo(TableChange.Cost.FILL) <= 0)) {
      lookalikes.forEach(name -> changes.add(new TableChange.Doubtful(name)));
    }
    return this;
  }

  /** A column that is replaced under its own name most often comes back in another place. */
  private void noteMovedColumns(Provenance.Source was, Provenance.Source now) {
    List<String> before =
        was.mysqlTypes().keySet().stream().filter(now.mysqlTypes()::containsKey).toList();
    List<String> after =
        now.mysqlTypes().keySet().stream().filter(was.mysqlTypes()::containsKey).toList();
    if (was.selected().isEmpty()
        && now.selected().isEmpty()
        && now.shardColumn() == null
        && !before.equals(after)) {
      changes.add(
          new TableChange.Restated(
              "its columns are in another order, so one may have been replaced", true));
    }
  }

  private void noteNewVersions(Provenance.Source was, SourceTable table) {
    // One ALTER may have added them all, and a second could hide a column that was replaced.
    int explained =
        (int)
            Math.max(
                changes().of(TableChange.Dropped.class).filter(TableChange::ofSource).count(),
                changes()
                    .of(TableChange.Added.class)
                    .filter(TableChange::ofSource)
                    .limit(1)
                    .count());
    List<String> added = changes().added();
    Map<String, TableVersion> before = requireNonNullElse(was.versions(), Map.of());
    Set<String> regenerated = new TreeSet<>();
    ColumnChoices choices = table.source().choices();
    List<String> replaced = new ArrayList<>();
    requireNonNull(table.source().versions())
        .forEach(
            (shard, now) -> {
              TableVersion then = before.get(shard);
              if (then != null) {
                table.schema().names().stream()
                    .filter(
                        name ->
                            !added.contains(name)
                                && !Objects.equals(
                                    then.generated().get(choices.sourceName(name)),
                                    now.generated().get(choices.sourceName(name))))
                    .forEach(regenerated::add);
                if (now.replaces(then, explained)) {
                  replaced.add(shard.isEmpty() ? "the table" : "the shard " + shard);
                }
              }
            });
    regenerated.forEach(
        name ->
            changes.add(
                new TableChange.Restated(
                    table.shards().size() > 1
                        ? "an ALTER of column " + name + " has reached a shard"
                        : "column "
                            + name
                            + " was replaced, or the expression or the labels behind it changed",
                    true)));
    if (!changes().has(TableChange.Cost.RELOAD) && !replaced.isEmpty()) {
      changes.add(
          new TableChange.Restated(
              replaced.get(0)
                  + " was altered, rebuilt, truncated or swapped in a way that can change rows"
                  + " without a new stamp",
              false));
    }
  }

  /** {@code index} is not negative if a column of this name was dropped earlier. */
  private void add(SourceColumn column, ColumnType type, int index) {

    if (index < 0) {
      columns.add(new Column(column.name(), type));
    } else if (!widen(index, type) && !Projection.widens(type, columns.get(index).type())) {
      changes.add(
          new TableChange.Returned(column.name(), column.type(), columns.get(index).type()));
    }
  }

  private void noteShards(Provenance.Source was, Provenance.Source now) {
    List<String> before = SourceTable.shardNames(was);
    List<String> after = SourceTable.shardNames(now);
    after.stream()
        .filter(shard -> !before.contains(shard))
        .map(TableChange.ShardAdded::new)
        .forEach(changes::add);
    before.stream()
        .filter(shard -> !after.contains(shard))
        .map(TableChange.ShardDropped::new)
        .forEach(changes::add);
  }

  private void alter(SourceColumn now, SourceColumn was, SourceTable table, int index) {
    RowMapping mapping = table.mapping();
    ColumnType typeWas = was.storedType(mapping.style());
    ColumnType typeNow = now.storedType(mapping.style());

    TypeChange kind = now.type().changeFrom(was.type(), typeWas, typeNow);
    // Each row would come back under a new key, beside its old one.
    boolean rekeys =
        kind == TypeChange.RESTATED && table.key().contains(now.name()) && now.type().pads(typeNow);
    TableChange.Cost cost =
        rekeys || !Projection.widens(typeWas, typeNow)
            ? TableChange.Cost.FRESH_START
            : switch (kind) {
              case NARROWED -> TableChange.Cost.ASKED_RELOAD;
              case RESTATED -> TableChange.Cost.RELOAD;
              case WIDENED ->
                  typeWas.equals(typeNow) ? TableChange.Cost.NONE : TableChange.Cost.REWRITE;
            };
    changes.add(new TableChange.Retyped(now.name(), was.type(), now.type(), cost));
    widen(index, typeNow);
  }

  private boolean widen(int index, ColumnType type) {
    boolean widens = Projection.widens(columns.get(index).type(), type);
    if (widens) {
      columns.set(index, new Column(columns.get(index).name(), type));
    }
    return widens;
  }

  /** Returns the stored columns, widened, and then the new ones. */
  Schema columns() {
    return new Schema(columns);
  }

  TableChanges changes() {
    return new TableChanges(changes);
  }
}

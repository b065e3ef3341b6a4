package dev.ladle.merger.merge;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ColumnType.Kind;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.sort.Ordering;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns and rules of a merge's result, worked out from its inputs. Columns that earlier
 * merges added are kept up, whether or not this one names them.
 *
 * @param supplied for each input, the columns that it has
 * @param adoptsHistory whether the old side has versions that no merge has checked
 */
record MergePlan(
    Schema schema,
    FileFormat format,
    MergeSpec spec,
    List<MergeInput.Role> roles,
    List<Schema> supplied,
    boolean adoptsHistory,
    Instant now) {
  static MergePlan of(
      @Nullable MergeBase base,
      List<MergeInput> inputs,
      MergeSpec asked,
      FileFormat format,
      Instant now) {
    MergeRules before = base == null ? MergeRules.PLAIN : base.rules();
    checkHistoryGoesOn(asked.rules().history(), before.history());
    MergeRules rules = asked.rules().continuing(before);
    Dataset first = base != null ? base.data() : inputs.get(0).data();
    Schema schema = base == null ? first.schema() : base.columns();
    requireColumns(first, asked);
    for (MergeInput input : inputs) {
      requireColumns(input.data(), input.role().hasRows() ? asked : MergeSpec.upsert(asked.key()));
      schema =
          union(
              schema,
              input.data(),
              Stream.of(first, input.data())
                  .anyMatch(data -> data.foreign() && data.format().storesTypes()));
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    List<String> added = new ArrayList<>(before.addedColumns());
    for (Column column : ownColumns(rules, format, schema)) {
      if (schema.indexOf(column.name()) < 0) {
        columns.add(column);
        added.add(column.name());
      }
    }
    MergePlan plan =
        new MergePlan(
            new Schema(columns),
            format,
            asked.withRules(rules.withAddedColumns(added)),
            inputs.stream().map(MergeInput::role).toList(),
            inputs.stream().map(input -> input.data().schema()).toList(),
            rules.history() != null && before.history() == null,
            now);
    plan.checkOwnColumns();
    plan.checkDeleteWhen();
    return plan;
  }

  private static Schema union(Schema schema, Dataset data, boolean maybeSqoops) {
    try {
      return Projection.union(schema, data.schema(), data.directory().toString());
    } catch (LadleException e) {
      throw maybeSqoops ? e.as(Problem.SQOOP_TYPES) : e;
    }
  }

  /** Returns this plan with a last input, whose keys get no row. */
  MergePlan skipping(Schema keys) {
    return new MergePlan(
        schema,
        format,
        spec,
        Stream.concat(roles.stream(), Stream.of(MergeInput.Role.DELETE_KEYS)).toList(),
        Stream.concat(supplied.stream(), Stream.of(keys)).toList(),
        adoptsHistory,
        now);
  }

  MergeRules rules() {
    return spec.rules();
  }

  private static void checkHistoryGoesOn(@Nullable LocalDate day, @Nullable LocalDate newest) {
    if (newest != null && (day == null || day.isBefore(newest))) {
      throw new LadleException("The old side keeps history up to %s.", newest)
          .as(Problem.HISTORY_ENDED);
    }
  }

  private static void requireColumns(Dataset data, MergeSpec spec) {
    try {
      spec.key().forEach(name -> data.schema().require(name, "--merge-key"));
      if (spec.orderBy() != null) {
        data.schema().require(spec.orderBy(), "--order-by");
      }
    } catch (LadleException e) {
      throw new LadleException("In " + data.directory() + ": " + e.getMessage(), e);
    }
  }

  private static List<Column> ownColumns(MergeRules rules, FileFormat format, Schema data) {
    List<Column> columns = new ArrayList<>();
    if (rules.history() != null) {
      columns.add(new Column(History.VALID_FROM, ColumnType.of(Kind.DATE)));
      columns.add(new Column(History.VALID_TO, ColumnType.of(Kind.DATE)));
    }
    rules
        .marks()
        .keySet()
        .forEach(name -> columns.add(new Column(name, ColumnType.of(Kind.STRING))));
    if (rules.changeColumn() != null) {
      columns.add(new Column(rules.changeColumn(), ColumnType.of(Kind.STRING)));
    }
    if (rules.stampColumn() != null) {
      // Hive 2 and Spark name no zone in their files, and Hive 2 reads no other encoding.
      boolean int96 =
          format.int96Zone() != null
              || data.columns().stream()
                  .anyMatch(column -> column.type().kind() == Kind.TIMESTAMP_INT96);
      Kind kind = int96 ? Kind.TIMESTAMP_INT96 : Kind.TIMESTAMP_UTC;
      columns.add(new Column(rules.stampColumn(), format.storedType(ColumnType.of(kind))));
    }
    return new Schema(columns).columns();
  }

  private void checkOwnColumns() {
    for (Column own : ownColumns(rules(), format, schema)) {
      boolean mark = rules().marks().containsKey(own.name());
      if (spec.key().stream().anyMatch(own.name()::equalsIgnoreCase)
          || (!mark && supplied.stream().anyMatch(input -> input.indexOf(own.name()) >= 0))) {
        throw new LadleException(
            "The merge would overwrite column "
                + own.name()
                + ", which is part of the key or of the new rows. Choose another name, or leave it"
                + " out of the new rows.");
      }
    }
    if (rules().whenMissing() == WhenMissing.MARK && !rules().marksRows()) {
      throw new UsageException(
          "--when-missing mark needs somewhere to put the mark. Add --mark COL=VALUE or"
              + " --change-column COL.");
    }
  }

  private void checkDeleteWhen() {
    String condition = rules().deleteWhen();
    for (String name :
        condition == null
            ? List.<String>of()
            : Conditions.columns(condition, "--delete-when", schema)) {
      if (name.equalsIgnoreCase(rules().changeColumn())
          || (rules().history() != null && name.equalsIgnoreCase(History.VALID_TO))) {
        throw new UsageException(
                "--delete-when names %s, which is filled in only after the condition is tested.",
                name)
            .as(Problem.DELETE_WHEN_TOO_EARLY);
      }
    }
  }

  /**
   * Returns the columns to which an input gives values. Rows from the source set the columns that
   * their table no longer has to NULL.
   */
  Schema columnsSetBy(int input) {
    Schema own = supplied.get(input);
    List<String> kept =
        Stream.of(rules().addedColumns(), ChangeRecorder.columns(rules()), rules().marks().keySet())
            .flatMap(Collection::stream)
            .toList();
    return roles.get(input) != MergeInput.Role.TABLE_ROWS
        ? own
        : new Schema(
            schema.columns().stream()
                .filter(
                    column ->
                        own.indexOf(column.name()) >= 0
                            || kept.stream().noneMatch(column.name()::equalsIgnoreCase))
                .toList());
  }

  /** With history, a key has a row for each version, and the current one is the last. */
  List<String> fileKey() {
    Stream<String> key = spec.key().stream();
    return (rules().history() == null ? key : Stream.concat(key, Stream.of(History.VALID_TO)))
        .map(name -> schema.name(schema.indexOf(name)))
        .toList();
  }

  Ordering ordering(Dataset data, MergeInput.Role role) {
    Map<String, String> defaults =
        rules().history() == null ? Map.of() : Map.of(History.VALID_TO, History.CURRENT);
    return switch (role) {
      case ROWS ->
          new Ordering(
              schema,
              fileKey(),
              defaults,
              spec.orderBy(),
              new Ordering.Conflict(
                  " in " + data.directory() + ", and they differ.", Problem.KEY_REPEATS_IN_FILES),
              Ordering.Repeats.COLLAPSED);
      case CORRECTIONS ->
          new Ordering(
              schema,
              fileKey(),
              defaults,
              spec.orderBy(),
              new Ordering.Conflict(
                  " in one CSV file, and they differ. Remove one of the lines.", null),
              Ordering.Repeats.COLLAPSED);
      case TABLE_ROWS ->
          new Ordering(
              schema,
              fileKey(),
              defaults,
              null,
              Ordering.Conflict.IN_SOURCE,
              Ordering.Repeats.REFUSED);
      case DELETE_KEYS, MARK_KEYS ->
          new Ordering(
              new Key(schema, fileKey()).schema(),
              fileKey(),
              defaults,
              null,
              Ordering.Conflict.UNEXPECTED,
              Ordering.Repeats.COLLAPSED);
    };
  }
}

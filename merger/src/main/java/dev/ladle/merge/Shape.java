package dev.ladle.merge;

import dev.ladle.condition.Conditions;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Provenance;
import dev.ladle.rows.Column;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.ColumnType.Kind;
import dev.ladle.rows.Key;
import dev.ladle.rows.Projection;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.run.UsageException;
import dev.ladle.sort.Ordering;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns and rules of a merge's result, worked out from its inputs. Columns that earlier
 * merges added are kept up, whether or not this one names them.
 *
 * @param supplied for each layer, the columns that it has
 * @param added the columns that no input supplies
 * @param adoptsHistory whether the old side has versions that no merge has checked
 */
record Shape(
    Schema schema,
    FileFormat format,
    MergeRules rules,
    List<Layer.Role> roles,
    List<Schema> supplied,
    List<String> added,
    boolean adoptsHistory,
    Instant now) {
  static Shape of(
      @Nullable Base base, List<Layer> layers, MergeRules asked, FileFormat format, Instant now) {
    Provenance.Merging before = base == null ? Provenance.Merging.PLAIN : base.merging();
    MergeRules rules = carryOn(asked, before);
    Dataset first = base != null ? base.data() : layers.get(0).data();
    Schema schema = first.schema();
    requireColumns(first, rules);
    for (Layer layer : layers) {
      requireColumns(layer.data(), layer.role().hasRows() ? rules : MergeRules.upsert(rules.key()));
      schema =
          union(
              schema,
              layer.data(),
              Stream.of(first, layer.data())
                  .anyMatch(data -> data.foreign() && data.format().isParquet()));
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    List<String> added = new ArrayList<>(before.addedColumns());
    for (Column column : ownColumns(rules, format, schema)) {
      if (schema.indexOf(column.name()) < 0) {
        columns.add(column);
        added.add(column.name());
      }
    }
    Shape shape =
        new Shape(
            new Schema(columns),
            format,
            rules,
            layers.stream().map(Layer::role).toList(),
            layers.stream().map(layer -> layer.data().schema()).toList(),
            added,
            rules.tracking().history() != null && before.history() == null,
            now);
    shape.checkOwnColumns();
    shape.checkDeleteWhen();
    return shape;
  }

  private static Schema union(Schema schema, Dataset data, boolean maybeSqoops) {
    try {
      return Projection.union(schema, data.schema(), data.directory().toString());
    } catch (LadleException e) {
      throw maybeSqoops
          ? new LadleException(
              e.getMessage()
                  + " For Parquet from Sqoop, give the real types with "
                  + Remedy.firstOffered("--schema and --sqoop-zone.", "ladle merge --sqoop-zone."),
              e)
          : e;
    }
  }

  private static MergeRules carryOn(MergeRules asked, Provenance.Merging before) {
    MergeRules.Tracking tracking = asked.tracking();
    LocalDate newest = before.history();
    if (newest != null && (tracking.history() == null || tracking.history().isBefore(newest))) {
      throw new LadleException(
          "The old side keeps history up to "
              + newest
              + ". "
              + Remedy.firstOffered(
                  "Give --history, with a --dt of that day or later.",
                  "Merge onto it with ladle merge --history."));
    }
    MergeRules.Presence presence = asked.presence();
    return new MergeRules(
        asked.key(),
        asked.orderBy(),
        asked.columnRules(),
        new MergeRules.Presence(
            presence.insertsNew(),
            presence.whenMissing(),
            presence.marks().isEmpty() ? before.marks() : presence.marks(),
            presence.deleteWhen()),
        new MergeRules.Tracking(
            tracking.changeColumn() == null ? before.changeColumn() : tracking.changeColumn(),
            tracking.stampColumn() == null ? before.stampColumn() : tracking.stampColumn(),
            tracking.history(),
            tracking.sameDay()));
  }

  private static void requireColumns(Dataset data, MergeRules rules) {
    try {
      rules.key().forEach(name -> data.schema().require(name, "--merge-key"));
      if (rules.orderBy() != null) {
        data.schema().require(rules.orderBy(), "--order-by");
      }
    } catch (LadleException e) {
      throw new LadleException("In " + data.directory() + ": " + e.getMessage(), e);
    }
  }

  private static List<Column> ownColumns(MergeRules rules, FileFormat format, Schema data) {
    List<Column> columns = new ArrayList<>();
    MergeRules.Tracking tracking = rules.tracking();
    if (tracking.history() != null) {
      columns.add(new Column(History.VALID_FROM, ColumnType.of(Kind.DATE)));
      columns.add(new Column(History.VALID_TO, ColumnType.of(Kind.DATE)));
    }
    rules
        .presence()
        .marks()
        .keySet()
        .forEach(name -> columns.add(new Column(name, ColumnType.of(Kind.STRING))));
    if (tracking.changeColumn() != null) {
      columns.add(new Column(tracking.changeColumn(), ColumnType.of(Kind.STRING)));
    }
    if (tracking.stampColumn() != null) {
      // Hive 2 and Spark name no zone in their files, and Hive 2 reads no other encoding.
      boolean int96 =
          format.int96Zone() != null
              || data.columns().stream()
                  .anyMatch(column -> column.type().kind() == Kind.TIMESTAMP_INT96);
      Kind kind =
          !format.isParquet() ? Kind.TIMESTAMP : int96 ? Kind.TIMESTAMP_INT96 : Kind.TIMESTAMP_UTC;
      columns.add(new Column(tracking.stampColumn(), ColumnType.of(kind)));
    }
    return new Schema(columns).columns();
  }

  private void checkOwnColumns() {
    for (Column own : ownColumns(rules, format, schema)) {
      boolean mark = rules.presence().marks().containsKey(own.name());
      if (rules.key().stream().anyMatch(own.name()::equalsIgnoreCase)
          || (!mark && supplied.stream().anyMatch(layer -> layer.indexOf(own.name()) >= 0))) {
        throw new LadleException(
            "The merge would overwrite column "
                + own.name()
                + ", which is part of the key or of the new rows. Choose another name, or leave it"
                + " out of the new rows.");
      }
    }
    if (rules.presence().whenMissing() == MergeRules.WhenMissing.MARK
        && rules.presence().marks().isEmpty()
        && rules.tracking().changeColumn() == null) {
      throw new UsageException(
          "--when-missing mark needs somewhere to put the mark. Add --mark COL=VALUE or"
              + " --change-column COL.");
    }
  }

  private void checkDeleteWhen() {
    String condition = rules.presence().deleteWhen();
    for (String name :
        condition == null
            ? List.<String>of()
            : Conditions.columns(condition, "--delete-when", schema)) {
      if (name.equalsIgnoreCase(rules.tracking().changeColumn())
          || (rules.tracking().history() != null && name.equalsIgnoreCase(History.VALID_TO))) {
        throw new UsageException(
            "--delete-when names "
                + name
                + ", which is filled in only after the condition is tested. To remove the rows that"
                + " are gone, use "
                + Remedy.firstOffered(
                    "--deletes drop", "--when-missing delete", "the policy for missing rows")
                + "; to remove others afterwards, ladle delete.");
      }
    }
  }

  /**
   * The columns to which a layer gives values. Rows from MySQL give NULL to the columns that their
   * table no longer has.
   */
  Schema columnsSetBy(int layer) {
    Schema own = supplied.get(layer);
    List<String> kept =
        Stream.of(added, Recorder.columns(rules.tracking()), rules.presence().marks().keySet())
            .flatMap(Collection::stream)
            .toList();
    return roles.get(layer) != Layer.Role.TABLE_ROWS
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
    Stream<String> key = rules.key().stream();
    return (rules.tracking().history() == null
            ? key
            : Stream.concat(key, Stream.of(History.VALID_TO)))
        .map(name -> schema.name(schema.indexOf(name)))
        .toList();
  }

  Ordering ordering(Dataset data, Layer.Role role) {
    Map<String, String> defaults =
        rules.tracking().history() == null ? Map.of() : Map.of(History.VALID_TO, History.CURRENT);
    return switch (role) {
      case ROWS ->
          new Ordering(
              schema,
              fileKey(),
              defaults,
              rules.orderBy(),
              " in "
                  + data.directory()
                  + ", and they differ. "
                  + Remedy.firstOffered(
                      "Add columns to --merge-key, or let --order-by say which wins.",
                      "Add columns to --merge-key, or first keep one row for each key with ladle"
                          + " merge.",
                      "Keep one row for each key with ladle merge."),
              true);
      case CORRECTIONS ->
          new Ordering(
              schema,
              fileKey(),
              defaults,
              rules.orderBy(),
              " in one CSV file, and they differ. Remove one of the lines.",
              true);
      case TABLE_ROWS ->
          new Ordering(
              schema,
              fileKey(),
              defaults,
              null,
              " in MySQL. "
                  + Remedy.firstOffered("Choose a --merge-key that is unique, or remove", "Remove")
                  + " one of the rows.",
              false);
      case DELETE_KEYS, MARK_KEYS ->
          new Ordering(new Key(schema, fileKey()).schema(), fileKey(), defaults, null, ".", true);
    };
  }

  Provenance.Merging describe() {
    MergeRules.Presence presence = rules.presence();
    MergeRules.Tracking tracking = rules.tracking();
    return new Provenance.Merging(
        rules.columnRules(),
        presence.whenMissing().name().toLowerCase(Locale.ROOT),
        presence.marks(),
        presence.deleteWhen(),
        tracking.changeColumn(),
        tracking.stampColumn(),
        tracking.history(),
        added);
  }
}

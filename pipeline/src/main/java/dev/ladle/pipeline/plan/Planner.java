package dev.ladle.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.WallClocks;
import dev.ladle.merger.merge.MergePreview;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.ColumnIds;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import dev.ladle.tables.manifest.SyncMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out how a table's new partitions follow from its latest one. It reads nothing and prints
 * nothing, and fails for a change that the user must confirm.
 */
public final class Planner {
  private final Observation seen;
  private final SyncRequest request;
  private final SourceTable table;
  private final @Nullable LatestSnapshot previous;
  private final @Nullable MergeBase old;

  /** How the latest partition's source was described, under the names that the columns now have. */
  private final Provenance.@Nullable Source was;

  private final ColumnChanges choices;
  private final TableChanges settings;
  private final List<Plan.Check> checks = new ArrayList<>();
  private final Announcements out = new Announcements();

  private Planner(Observation seen) {
    this.seen = seen;
    request = seen.request();
    table = seen.table();
    previous = seen.previous();
    old = seen.old();
    Provenance.Source described = previous == null ? null : previous.source();
    Schema stored = old == null ? new Schema(List.of()) : old.data().schema();
    ColumnWarnings.report(table, seen.columns(), described, stored, out);
    new HiddenColumns(table, seen.columns().choices(), described)
        .check(
            seen.followed() != null || !seen.changes().renamed().isEmpty(),
            request.timing().full(),
            out);
    choices =
        new ColumnChanges(
            stored,
            described,
            table.schema(),
            table.key(),
            seen.columns(),
            sourceChanges(stored, described));
    was = described == null ? null : choices.apply(described);
    settings = was == null ? TableChanges.NONE : SettingChanges.of(seen, was);
  }

  /**
   * A column that is no longer read goes from a merge, unless it may hold values that no read can
   * give again.
   */
  private SourceChanges sourceChanges(Schema stored, Provenance.@Nullable Source described) {
    SourceChanges known = seen.changes();
    if (described == null || request.mode() != SyncMode.MERGE) {
      return known;
    }
    UnaryOperator<String> now =
        name ->
            seen.columns().choices().storedName(known.nameOf(described.choices().sourceName(name)));
    List<String> former =
        described.mysqlTypes().keySet().stream()
            .filter(name -> stored.indexOf(name) >= 0 && !name.equals(described.shardColumn()))
            .toList();
    List<String> gone =
        former.stream()
            .filter(
                name ->
                    known.dropped().contains(name)
                        || (table.schema().indexOf(now.apply(name)) < 0
                            && !seen.columns().isExcluded(now.apply(name))))
            .map(name -> stored.name(stored.indexOf(name)))
            .toList();
    boolean mayBeRenamed =
        seen.followed() == null
            && former.size() - gone.size()
                < table.schema().size() - (table.source().shardColumn() == null ? 0 : 1);
    boolean stay =
        request.policy().keepsHistory()
            || (mayBeRenamed && request.policy().deletes() != WhenMissing.DELETE)
            || gone.size() == former.size();
    return known.removing(stay ? List.of() : gone, !seen.format().matchesColumnsByName());
  }

  private SchemaDrift drift() {
    boolean fills =
        request.mode() == SyncMode.MERGE
            && !request.changes().readsLog()
            && table.source().shardColumn() == null
            && !table.first().checks().isEmpty();
    Provenance.Source described = previous == null ? null : previous.source();
    return new SchemaDrift(
            old == null ? table.schema() : storedColumns(old),
            was,
            table,
            choices.ofSource(),
            seen.followed() != null,
            fills)
        .doubting(fills && described != null ? Lookalikes.of(described, table) : List.of());
  }

  public static Plan plan(Observation seen) {
    Planner planner = new Planner(seen);
    Plan plan =
        switch (seen.request().mode()) {
          case MERGE -> seen.periods().isEmpty() ? planner.finished() : planner.merging();
          case REPLACE ->
              seen.periods().isEmpty()
                  ? planner.finished()
                  : planner.unmerged(new Plan.Step.Replace(planner.onlyLast()));
          // An earlier period may have gained rows.
          case APPEND -> planner.unmerged(new Plan.Step.Append(seen.periods()));
        };
    FileLayout files = plan.shape().snapshot();
    seen.request()
        .gates()
        .checkSuit(new FileLayout(files.format(), seen.table().inLayout(files).schema()));
    // The first hour of a day is the one that a column of numbers would spell differently.
    seen.hive()
        .existing()
        .forEach(
            declared ->
                seen.periods()
                    .forEach(
                        period ->
                            declared.checkPartitionValues(
                                seen.layout()
                                    .values(
                                        SyncPeriod.containing(
                                            period.day().atStartOfDay(), period.isHour())))));
    return plan;
  }

  private List<SyncPeriod> onlyLast() {
    return List.of(seen.periods().get(seen.periods().size() - 1));
  }

  private Plan finished() {
    refuseUnlessFull(settings.plus(choices.changes()));
    MergeBase base = requireNonNull(old);
    FileLayout files = FileLayout.of(base.data());
    List<String> added = base.rules().addedColumns();
    FileLayout increment =
        seen.hive()
            .ofIncrement(
                table, files.without(added), seen.layout(), convertible(TableChanges.NONE));
    return plan(
        new Plan.Step.None(), TableChanges.NONE, shape(files, increment, added, null), base);
  }

  /** Plans the modes in which a partition owes nothing to the one before. */
  private Plan unmerged(Plan.Step step) {
    SchemaDrift drift = drift();
    refuseSchemaChange(drift.changes());
    boolean appends = step instanceof Plan.Step.Append;
    boolean otherMode = was != null && requireNonNull(previous).mode() != request.mode();
    if (appends && otherMode) {
      throw new LadleException(
          "%s holds the increments of a merge, whose rows the append mode would repeat. Choose"
              + " another --increment-dir.",
          seen.directory());
    }
    if (appends && previous != null && previous.log() != null && !request.changes().readsLog()) {
      throw new LadleException(
          "%s has its rows under the period of their commit, so a check column would repeat or miss"
              + " some. Go on with the log, or choose another --increment-dir.",
          seen.directory());
    }
    refuseUnlessFull(appends || otherMode ? settings.plus(choices.changes()) : choices.changes());
    if (otherMode) {
      checks.add(new Plan.Check.NothingIsDiscarded("--mode is another one"));
    }
    out.ofSource(choices.changes().plus(drift.changes()), "");
    // Readers that go by position need each column to keep its place.
    Schema columns =
        seen.format().matchesColumnsByName()
                || drift.changes().plus(settings).has(TableChange.Cost.FRESH_START)
            ? table.schema()
            : drift.columns();
    FileLayout files =
        seen.hive()
            .ofSnapshot(
                table,
                new FileLayout(seen.format(), columns),
                seen.layout(),
                convertible(drift.changes()));
    LocalDate freshStart =
        previous != null && previous.mode() != request.mode() && !step.periods().isEmpty()
            ? step.periods().get(0).day()
            : null;
    return plan(
        step,
        settings.plus(choices.changes()).plus(drift.changes()),
        shape(files, files, List.of(), freshStart),
        old != null ? old : emptyBase(files, MergeRules.PLAIN));
  }

  private Plan merging() {
    request.policy().check(table);
    if (was == null && old != null && !request.policy().chosen()) {
      checks.add(new Plan.Check.NothingIsGone());
    }
    TableChanges chosen = settings.plus(choices.changes());
    SchemaDrift drift = drift();
    refuseSchemaChange(drift.changes());
    request
        .policy()
        .checkRulesMatch(
            table, was == null || old == null ? Map.of() : old.rules().columnRules(), out);
    if (old == null || chosen.has(TableChange.Cost.FRESH_START)) {
      return afresh(chosen);
    }
    TableChanges changes = chosen.plus(drift.changes());
    if (changes.has(TableChange.Cost.FRESH_START)) {
      return afresh(changes);
    }
    MergeBase kept = request.policy().adopt(old);
    MergeBase result = preview(drift.columns(), kept.rules());
    FileLayout snapshot =
        seen.hive().ofSnapshot(table, FileLayout.of(result.data()), seen.layout(), changes.added());
    if (!new FileLayout(seen.format(), storedColumns(kept)).fitsByName(snapshot)) {
      return afresh(
          changes.plus(
              new TableChange.Setting(
                  "its Hive table declares other types", TableChange.Cost.FRESH_START, false)));
    }
    refuseUnlessFull(changes);
    changes = changes.has(TableChange.Cost.RELOAD) ? changes : changes.plus(lackingRows(kept));
    out.merging(changes, seen);
    // The periods between cannot be read under settings that they did not have.
    boolean lastOnly =
        !changes.needingFull().isEmpty()
            || (table.first().checks().isEmpty() && !request.changes().readsLog());
    return plan(
        new Plan.Step.Merge(
            lastOnly ? onlyLast() : seen.periods(), changes.has(TableChange.Cost.RELOAD)),
        changes,
        mergedShape(result, snapshot, changes, requireNonNull(previous).freshStart()),
        kept);
  }

  private Plan afresh(TableChanges changes) {
    refuseUnlessFull(changes);
    MergeBase result = preview(table.schema(), MergeRules.PLAIN);
    if (previous != null) {
      String reasons = changes.needingFull().words();
      checks.add(new Plan.Check.NothingIsDiscarded(reasons));
      out.warning(
          Warning.ROWS_DISCARDED,
          "Starting the snapshot afresh, because " + reasons + ". Earlier partitions stay.");
    }
    FileLayout snapshot =
        seen.hive()
            .ofSnapshot(table, FileLayout.of(result.data()), seen.layout(), convertible(changes));
    Plan.Shape shape =
        mergedShape(result, snapshot, changes, previous == null ? null : onlyLast().get(0).day());
    return plan(
        new Plan.Step.Load(onlyLast()),
        changes,
        shape,
        emptyBase(snapshot, result.rules().withAddedColumns(shape.keptColumns())));
  }

  private Plan plan(Plan.Step step, TableChanges changes, Plan.Shape shape, MergeBase base) {
    return new Plan(List.copyOf(checks), step, changes, shape, base, choices, out.messages());
  }

  private Plan.Shape mergedShape(
      MergeBase result, FileLayout snapshot, TableChanges changes, @Nullable LocalDate freshStart) {
    List<String> kept = keptColumns(result, snapshot.schema());
    return shape(
        snapshot,
        seen.hive().ofIncrement(table, snapshot.without(kept), seen.layout(), convertible(changes)),
        kept,
        freshStart);
  }

  private Plan.Shape shape(
      FileLayout snapshot,
      FileLayout increment,
      List<String> keptColumns,
      @Nullable LocalDate freshStart) {
    Manifest latest = previous == null ? null : previous.manifest();
    ColumnIds ids =
        latest == null
            ? ColumnIds.NONE
            : requireNonNullElseGet(
                latest.columnIds(), () -> ColumnIds.NONE.covering(latest.schema()));
    return new Plan.Shape(
        seen.layout(),
        snapshot,
        increment,
        keptColumns,
        ids.renamed(choices::nameOf).covering(snapshot.schema()),
        freshStart);
  }

  private void refuseUnlessFull(TableChanges changes) {
    if (!changes.needingFull().isEmpty() && !request.timing().full()) {
      throw new LadleException(
          "Cannot go on from %s: %s. Change that back, or add --full to read every row again.",
          requireNonNull(previous).location(), changes.needingFull().words());
    }
  }

  private void refuseSchemaChange(TableChanges drift) {
    TableChanges ofSource =
        drift.plus(settings).plus(choices.changes()).only(TableChange::ofSource);
    if (request.storage().failsOnSchemaChange() && !ofSource.isEmpty()) {
      throw new LadleException(
          "The table has changed: %s. To follow it, run with --on-schema-change evolve%s The table"
              + " then keeps that setting until a run gives fail again.",
          ofSource.words(), ofSource.needingFull().isEmpty() ? "." : " and --full.");
    }
  }

  private MergeBase emptyBase(FileLayout files, MergeRules rules) {
    return new MergeBase(files.empty(seen.directory()), rules);
  }

  /**
   * A column whose type has just changed in the source may widen in Hive, and a masked one is text.
   * The others take Hive's type.
   */
  private List<String> convertible(TableChanges changes) {
    List<String> retyped =
        changes.of(TableChange.Retyped.class).map(TableChange.Retyped::column).toList();
    return table.mapping().columns().stream()
        .filter(column -> !column.isMasked() && !retyped.contains(column.name()))
        .map(SourceColumn::name)
        .toList();
  }

  /**
   * Returns the stored columns as they will be under the user's choices, and in a format that may
   * hold times in another way.
   */
  private Schema storedColumns(MergeBase base) {
    FileFormat format = seen.format();
    Schema stored = choices.cleaner(null).schema(base.data().schema());
    if (base.data().format().isSameKind(format)) {
      return stored;
    }
    Schema source = table.schema();
    ColumnType time =
        format.storedType(
            ColumnType.of(
                format.int96Zone() == null
                    ? ColumnType.Kind.TIMESTAMP_UTC
                    : ColumnType.Kind.TIMESTAMP_INT96));
    return new Schema(
        stored.columns().stream()
            .map(
                column -> {
                  int index = source.indexOf(column.name());
                  ColumnType wanted =
                      index >= 0 && WallClocks.isTime(source.type(index))
                          ? source.type(index)
                          : time;
                  return WallClocks.differ(column.type(), wanted)
                      ? new Column(column.name(), wanted)
                      : column;
                })
            .toList());
  }

  /** Returns the columns that merges add, and those that only Hive has, such as an audit column. */
  private List<String> keptColumns(MergeBase merged, Schema snapshot) {
    // A column that the source has dropped is not kept, and one that holds marks has its own rules.
    Stream<String> ofHive =
        seen.hive().snapshotTable() == null
            ? Stream.empty()
            : snapshot.names().stream()
                .filter(name -> was == null || merged.data().schema().indexOf(name) < 0)
                .filter(
                    name ->
                        merged.rules().marks().keySet().stream().noneMatch(name::equalsIgnoreCase));
    return Stream.concat(merged.rules().addedColumns().stream(), ofHive)
        .filter(name -> table.schema().indexOf(name) < 0 && snapshot.indexOf(name) >= 0)
        .distinct()
        .toList();
  }

  private TableChanges lackingRows(MergeBase base) {
    String leftOut = base.rules().deleteWhen();
    if (leftOut != null && !leftOut.equals(request.policy().rules().deleteWhen())) {
      return TableChanges.NONE.plus(
          new TableChange.RowsLacking(
              "--delete-when was " + Words.quoted(leftOut) + " and has changed"));
    }
    if (was == null
        && base.data().files().stream().allMatch(file -> file.rows() == 0 || file.bytes() == 0)) {
      return TableChanges.NONE.plus(
          new TableChange.RowsLacking(base.data().directory() + " has no rows"));
    }
    return seen.lackingRows() == null
        ? TableChanges.NONE
        : TableChanges.NONE.plus(new TableChange.RowsLacking(seen.lackingRows()));
  }

  private MergeBase preview(Schema columns, MergeRules before) {
    FileLayout files = new FileLayout(seen.format(), columns);
    return MergePreview.of(
        emptyBase(
            files,
            before.withAddedColumns(
                before.addedColumns().stream()
                    .filter(name -> columns.indexOf(name) >= 0)
                    .toList())),
        table.inLayout(files).schema(),
        request.policy().spec(table.key(), onlyLast().get(0).day(), true, Instant.EPOCH));
  }
}

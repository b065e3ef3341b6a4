package dev.ladle.pipeline.feed.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.model.MergeRules;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.log.ReloadNeededException;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.PeriodPlan;
import dev.ladle.pipeline.feed.TableReader;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.Partition;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.manifest.LogState;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import dev.ladle.tables.registry.LinkStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The keys and foreign keys of the tables through which cascades reach a copied one. The log shows
 * neither which of their rows a cascade removed, nor whose children those were. They are kept
 * beside the table, under the name of the position that they are of.
 */
final class Links {
  private final ChangeFeed.Request request;
  private final ChangeLog log;
  private final LogCache cache;
  private final Map<String, Dataset> loaded = new HashMap<>();
  private final Set<String> current = new HashSet<>();

  Links(ChangeFeed.Request request, ChangeLog log, LogCache cache) {
    this.request = request;
    this.log = log;
    this.cache = cache;
  }

  private LinkStore stored() {
    return LinkStore.of(request.snapshots().table());
  }

  ChangeFeed.Request request() {
    return request;
  }

  String ownName() {
    Relation relation = request.table().first().relation();
    return relation.database() + "." + relation.name();
  }

  /** Returns the ancestors through which changes pass. */
  List<LoggedTable.Ancestor> between(LoggedTable table) {
    return requireNonNullElse(table.ancestors(), List.<LoggedTable.Ancestor>of()).stream()
        .filter(
            ancestor ->
                !ancestor.definition().keys().isEmpty() && !ancestor.name().equals(ownName()))
        .toList();
  }

  /** Returns the columns of an ancestor that matter. */
  static List<String> columnsOf(LoggedTable.Ancestor ancestor, LoggedTable table) {
    return Stream.of(
            ancestor.key().stream(),
            ancestor.definition().keys().stream().flatMap(key -> key.columns().stream()),
            keysOf(table)
                .filter(key -> key.parent().equals(ancestor.name()))
                .flatMap(key -> key.referenced().stream()))
        .flatMap(names -> names)
        .distinct()
        .toList();
  }

  static Stream<LoggedTable.ForeignKey> keysOf(LoggedTable table) {
    return Stream.concat(
        table.keys().stream(),
        requireNonNullElse(table.ancestors(), List.<LoggedTable.Ancestor>of()).stream()
            .flatMap(ancestor -> ancestor.definition().keys().stream()));
  }

  /**
   * True if all of those are integers, and none that would be stored is one that the user hides.
   */
  boolean suit(LoggedTable table) {
    return table.ancestors() != null
        && table.ancestors().stream()
            .allMatch(
                ancestor ->
                    columnsOf(ancestor, table).stream()
                        .allMatch(
                            name ->
                                ancestor
                                    .definition()
                                    .find(name)
                                    .filter(
                                        column ->
                                            log.column(column).type().family()
                                                == SourceType.Family.INTEGER)
                                    .isPresent()))
        && between(table).stream()
            .allMatch(
                ancestor ->
                    !ancestor.key().isEmpty()
                        && columnsOf(ancestor, table).stream().noneMatch(cache::isHidden));
  }

  RowMapping mapping(LoggedTable definition, List<String> columns) {
    return new RowMapping(
        columns.stream().map(name -> log.column(definition.find(name).orElseThrow())).toList(),
        SourceTable.style(Formats.DEFAULT, ValueStyle.Timestamps.INT64, request.table().zone()));
  }

  private String place(LogPosition position, LoggedTable.Ancestor ancestor, LoggedTable table) {
    String name =
        List.of(
                position.server(),
                position.fileCreated(),
                position.place(),
                ancestor.name(),
                columnsOf(ancestor, table))
            .toString();
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }

  /** Opens those of a position, and returns false if one is missing. */
  boolean areAt(LogState.Entry known) throws IOException {
    loaded.clear();
    for (LoggedTable.Ancestor ancestor : between(known.table())) {
      Partition stored =
          stored().open(place(known.position(), ancestor, known.table())).orElse(null);
      if (stored == null) {
        return false;
      }
      loaded.put(ancestor.name(), stored.data());
    }
    return true;
  }

  /** Reads them from the source, beside a load. */
  void load(LoggedTable table, PeriodPlan period, Workspace files) throws IOException {
    loaded.clear();
    for (LoggedTable.Ancestor ancestor :
        suit(table) ? between(table) : List.<LoggedTable.Ancestor>of()) {
      SourceTable source =
          SourceTable.open(
              List.of(request.table().first().database()),
              new SourceRequest(
                  ancestor.table(),
                  ancestor.database(),
                  null,
                  null,
                  ColumnRequest.of(columnsOf(ancestor, table)),
                  ancestor.key(),
                  List.of(),
                  null,
                  SyncMode.MERGE),
              mapping(ancestor.definition(), List.of()).style());
      ReadOptions reading = request.reading();
      ChangeFeed.Request plain =
          new ChangeFeed.Request(
              source,
              ColumnRequest.of(List.of()),
              request.servers(),
              request.timing(),
              new ReadOptions(reading.readers(), List.of(), false, reading.maxRowsPerSecond()),
              request.deletes(),
              request.snapshots(),
              request.context(),
              null);
      loaded.put(
          ancestor.name(),
          new TableReader(plain, new FileLayout(Formats.DEFAULT, source.schema()))
              .read(period, Shard::selection, files.aside().directory())
              .data());
    }
  }

  Dataset rowsOf(LoggedTable.Ancestor ancestor) {
    return Optional.ofNullable(loaded.get(ancestor.name()))
        .orElseThrow(
            () -> new ReloadNeededException("the foreign keys above the table have changed"));
  }

  void store(
      LogPosition position,
      LoggedTable.Ancestor ancestor,
      LoggedTable table,
      Dataset old,
      LoggedRows changes,
      boolean replace)
      throws IOException {
    String place = place(position, ancestor, table);
    RunContext context = request.context().local();
    current.add(place);
    if (replace || stored().open(place).isEmpty()) {
      try (Transaction transaction = stored().begin(place, context.reporter())) {
        MergeResult merged =
            new Merger(context)
                .merge(
                    new MergeBase(old, MergeRules.PLAIN),
                    changes.inputs(),
                    MergeSpec.upsert(ancestor.key()),
                    transaction.partition().files(),
                    PartNames.unique());
        transaction.commit(
            merged.data(),
            merged.counts(),
            Provenance.of("sync", context.clock().instant(), context.clock(), List.of()),
            null);
      }
    }
  }

  /** Removes all but those that were stored since the last call. */
  void removeOthers() throws IOException {
    stored().keepOnly(current);
    current.clear();
  }
}

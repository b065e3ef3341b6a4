package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.tables.Comments;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The source side of a snapshot. All its shards have the same columns.
 *
 * @param source how a manifest describes it
 */
public record SourceTable(List<Shard> shards, Provenance.Source source) {

  public static SourceTable open(
      List<SourceDatabase> servers, SourceRequest request, ValueStyle style) throws IOException {
    return open(servers, request, style, Map.of());
  }

  /** {@code former} has the definitions to use in place of the catalog's, by shard. */
  public static SourceTable open(
      List<SourceDatabase> servers,
      SourceRequest request,
      ValueStyle style,
      Map<String, Relation> former)
      throws IOException {
    List<ShardFinder.Found> all =
        ShardFinder.find(servers, request).stream()
            .map(
                found ->
                    new ShardFinder.Found(
                        found.name(),
                        found.database(),
                        former.getOrDefault(
                            requireNonNullElse(found.name(), ""), found.relation())))
            .toList();
    ColumnRequest columns = request.columns();
    List<Shard> shards = new ArrayList<>();
    for (ShardFinder.Found found : ShardColumns.align(all, style)) {
      shards.add(
          shard(
              new ShardFinder.Found(
                  found.name(),
                  found.database(),
                  columns.shape(found.database(), found.relation())),
              request,
              style));
    }
    Shard first = shards.get(0);
    Map<String, String> types = new LinkedHashMap<>();
    mapping(shards).columns().forEach(column -> types.put(column.name(), column.type().declared()));
    if (request.shardColumn() != null) {
      types.put(
          request.shardColumn(),
          shards.stream()
              .map(shard -> shard.id().replace("'", "''"))
              .collect(joining("','", "enum('", "')")));
    }
    return new SourceTable(
        shards,
        new Provenance.Source(
            request.shardColumn() == null
                ? first.relation().database()
                : requireNonNullElse(request.databases(), ""),
            request.shardColumn() == null ? first.relation().name() : request.table(),
            request.filter(),
            Relation.names(
                first.relation().require(columns.stored(columns.selected()), "--columns")),
            types,
            first.key().isEmpty()
                ? List.of()
                : Stream.concat(
                        Stream.ofNullable(request.shardColumn()),
                        Relation.names(first.key()).stream())
                    .toList(),
            Relation.names(
                first.counter() == null ? first.checks().columns() : List.of(first.counter())),
            request.checkUnit() == null
                ? null
                : request.checkUnit().name().toLowerCase(Locale.ROOT),
            style.zone().name(),
            style.timestamps().name().toLowerCase(Locale.ROOT),
            request.shardColumn(),
            null,
            null,
            columns.choices().equals(ColumnChoices.NONE) ? null : columns.choices(),
            columns.choices().hidesValues() ? columns.sourceNames(first.relation()) : null,
            null));
  }

  /**
   * Returns the table's columns. Where shards differ, each has the type that holds the values of
   * all.
   */
  public RowMapping mapping() {
    return mapping(shards);
  }

  private static RowMapping mapping(List<Shard> shards) {
    RowMapping first = shards.get(0).mapping();
    return shards.size() == 1
        ? first
        : first.withColumns(
            IntStream.range(0, first.columns().size())
                .mapToObj(
                    i ->
                        shards.stream()
                            .map(shard -> shard.mapping().columns().get(i))
                            .reduce(
                                (one, other) ->
                                    ShardColumns.wider(one, other, first.style()).orElse(one))
                            .orElseThrow())
                .toList());
  }

  /** Returns the columns that a shard lacks or declares in its own way, by name. */
  public Map<String, String> deviations(Shard shard) {
    Map<String, String> deviations = new TreeMap<>();
    List<SourceColumn> usual = mapping().columns();
    for (int i = 0; i < usual.size(); i++) {
      SourceColumn own = shard.mapping().columns().get(i);
      if (own.isAlwaysNull() && !usual.get(i).isAlwaysNull()) {
        deviations.put(own.name(), "absent");
      } else if (!own.type().canonicalName().equals(usual.get(i).type().canonicalName())) {
        deviations.put(own.name(), own.type().canonicalName());
      }
    }
    return deviations;
  }

  public SourceTable without(List<String> shardNames) {
    return new SourceTable(
        shards.stream().filter(shard -> !shardNames.contains(shard.id())).toList(), source);
  }

  /** Returns the same table, with what the catalog shows of each shard's storage. */
  public SourceTable withVersions() {
    Map<String, TableVersion> versions = new TreeMap<>();
    shards.forEach(
        shard ->
            versions.put(
                shard.id(),
                shard
                    .database()
                    .metadata()
                    .version(shard.relation())
                    .withExpressions(deviations(shard))));
    return new SourceTable(shards, source.withVersions(versions));
  }

  public TableVersion versionOf(Shard shard) {
    return requireNonNull(requireNonNull(source.versions()).get(shard.id()));
  }

  /** True if the catalog shows that a shard may have been emptied since it was described so. */
  public boolean mayHaveBeenEmptied(Shard shard, Provenance.@Nullable Source was) {
    TableVersion then =
        was == null || was.versions() == null ? null : was.versions().get(shard.id());
    return then != null && versionOf(shard).mayHaveBeenEmptied(then);
  }

  public SourceTable withChoices(ColumnChoices choices) {
    return new SourceTable(shards, source.withChoices(choices));
  }

  /** Returns the names of the source's own columns. */
  public static List<String> columnNames(List<SourceDatabase> servers, SourceRequest request) {
    return ShardFinder.find(servers, request).stream()
        .flatMap(shard -> Relation.names(shard.relation().columns()).stream())
        .distinct()
        .toList();
  }

  /**
   * Returns the table that a snapshot was read from, with its present columns mapped as they were
   * stored.
   */
  public static SourceTable behind(
      List<SourceDatabase> servers, Partition snapshot, @Nullable MaskKey key) throws IOException {
    return behind(servers, snapshot, key, UnaryOperator.identity());
  }

  /**
   * Returns the same for an earlier partition of this table. If the source no longer has the check
   * column or the key under the names that they had then, this table's stand in.
   */
  public SourceTable behind(Partition earlier, @Nullable MaskKey key) throws IOException {
    SourceRequest now = SourceRequest.of(source, earlier.provenance().mode(), key);
    return behind(
        shards.stream().map(Shard::database).distinct().toList(),
        earlier,
        key,
        then ->
            then.identifiedBy(
                stillHas(then.key(), earlier) ? then.key() : sourceNames(now.key()),
                stillHas(then.checkColumns(), earlier)
                    ? then.checkColumns()
                    : sourceNames(now.checkColumns())));
  }

  private List<String> sourceNames(List<String> stored) {
    return stored.stream().map(source.choices()::sourceName).toList();
  }

  private boolean stillHas(List<String> columns, Partition earlier) {
    return columns.stream()
        .map(earlier.manifest().choices()::sourceName)
        .allMatch(
            name ->
                sourceNames(Relation.names(first().relation().columns())).stream()
                    .anyMatch(name::equalsIgnoreCase));
  }

  private static SourceTable behind(
      List<SourceDatabase> servers,
      Partition snapshot,
      @Nullable MaskKey key,
      UnaryOperator<SourceRequest> adapted)
      throws IOException {
    Manifest manifest = snapshot.manifest();
    Provenance.Source source = manifest.provenance().source();
    if (source == null || manifest.provenance().day() == null) {
      throw notMadeBySync(snapshot.location());
    }
    Zone zone =
        Zone.among(
            servers.stream().map(server -> server.metadata().zone()).toList(),
            source.timeZone() == null ? null : ZoneId.of(source.timeZone()));
    ValueStyle style = style(manifest.format(), timestamps(source), zone);
    return open(
            servers,
            adapted.apply(SourceRequest.of(source, manifest.provenance().mode(), key)),
            style)
        .storedAs(manifest.schema());
  }

  public static LadleException notMadeBySync(Location snapshot) {
    return new LadleException(
        snapshot
            + " was not made by ladle sync, so its source is unknown. Run sync on the table"
            + " first.");
  }

  public static ValueStyle.Timestamps timestamps(Provenance.Source source) {
    return ValueStyle.Timestamps.valueOf(source.timestamps().toUpperCase(Locale.ROOT));
  }

  /** A manifest gives the shard column the type of an ENUM of the shards' names. */
  public static List<String> shardNames(Provenance.Source source) {
    String type =
        source.shardColumn() == null
            ? ""
            : source.mysqlTypes().getOrDefault(source.shardColumn(), "");
    return Pattern.compile("'((?:[^']|'')*)'")
        .matcher(type)
        .results()
        .map(name -> name.group(1).replace("''", "'"))
        .toList();
  }

  /** A snapshot keeps TINYINT(1) a number in text too: one value of 2 would stop every night. */
  public static ValueStyle style(FileFormat format, ValueStyle.Timestamps timestamps, Zone zone) {
    return new ValueStyle(format, timestamps, zone, !format.storesTypes(), false, Map.of());
  }

  private static Shard shard(ShardFinder.Found found, SourceRequest request, ValueStyle style) {
    Relation relation = found.relation();
    ColumnRequest asked = request.columns();
    List<SourceColumn> columns =
        new ArrayList<>(
            relation.require(asked.copied(Relation.names(relation.columns())), "--columns"));
    if (relation.columns().isEmpty()) {
      throw new LadleException(
          "%s has no columns that this account may read. GRANT it SELECT, or leave the table out.",
          relation.name());
    }
    if (columns.isEmpty()) {
      throw new UsageException(
          "--exclude-columns leaves no column of %s. Narrow it.", relation.name());
    }
    List<SourceColumn> key = key(relation, columns, request);
    if (request.shardColumn() != null) {
      if (relation.find(request.shardColumn()).isPresent()) {
        throw new UsageException(
            "--shard-column %s is a column of %s already. Choose a new name.",
            request.shardColumn(), relation.name());
      }
      columns.add(
          found
              .database()
              .metadata()
              .constant(request.shardColumn(), requireNonNull(found.name())));
    }
    List<SourceColumn> checked =
        relation.require(asked.stored(request.checkColumns()), "--check-column");
    for (SourceColumn column : checked) {
      if (column.isAlwaysNull() || column.isMasked()) {
        throw new LadleException(
            "--check-column %s is masked, or missing from %s, and manifests record its values."
                + " Choose another column, or leave its mask out.",
            column.name(), relation.name());
      }
    }
    boolean byId =
        request.mode() == SyncMode.APPEND
            && request.checkUnit() == null
            && checked.size() == 1
            && checked.get(0).type().family() == SourceType.Family.INTEGER;
    CheckColumns checks =
        new CheckColumns(byId ? List.of() : checked, request.checkUnit(), style.zone())
            .requireDays();
    return new Shard(
        found.name(),
        found.database(),
        new Selection(relation, Sql.condition(request.filter())),
        new RowMapping(columns, style),
        key,
        checks,
        byId ? checked.get(0) : null);
  }

  /**
   * Only a merge needs a key. The other modes use the table's own if it is stored with its values
   * apart.
   */
  private static List<SourceColumn> key(
      Relation relation, List<SourceColumn> copied, SourceRequest request) {
    List<SourceColumn> key =
        relation.require(
            request.key().isEmpty()
                ? relation.naturalKey()
                : request.columns().stored(request.key()),
            "--merge-key");
    boolean blurred =
        key.stream()
            .anyMatch(
                column ->
                    column.isAlwaysNull()
                        || (column.mask() != null && column.mask().key() == null));
    if (request.mode() != SyncMode.MERGE && request.key().isEmpty()) {
      return copied.containsAll(key) && !blurred ? key : List.of();
    }
    if (key.isEmpty()) {
      throw new LadleException(relation.name() + " has no primary key and no NOT NULL unique key.")
          .as(Problem.NO_KEY);
    }
    String names = String.join(", ", Relation.names(key));
    if (!copied.containsAll(key)) {
      throw new UsageException(
          "%s leaves out part of the key (%s). Add it.",
          key.stream().anyMatch(column -> request.columns().isExcluded(column.name()))
              ? "--exclude-columns"
              : "--columns",
          names);
    }
    if (blurred) {
      throw new UsageException(
          "--mask would give several rows the same key (%s). Mask a key with hash.", names);
    }
    return key;
  }

  public SourceTable withMaxLengths(Map<String, Long> lengths) {
    return new SourceTable(shards, source.withMaxLengths(lengths));
  }

  /** Returns the first shard, which stands for all in what they share. */
  public Shard first() {
    return shards.get(0);
  }

  public List<String> key() {
    return source.key();
  }

  /** True if some shard may take two spellings for one key. */
  public boolean hasCollatedKey() {
    return shards.stream()
        .flatMap(shard -> shard.key().stream())
        .anyMatch(SourceColumn::isCollated);
  }

  public Schema schema() {
    return mapping().schema();
  }

  public Zone zone() {
    return first().mapping().style().zone();
  }

  /**
   * Returns the same table, with each column that {@code stored} has converted to its type there.
   */
  public SourceTable storedAs(Schema stored) {
    Map<String, ColumnType> types = new HashMap<>();
    stored.columns().forEach(column -> types.put(column.name(), column.type()));
    return mapped(mapping -> new RowMapping(mapping.columns(), mapping.style().withTypes(types)));
  }

  /** Returns this table with its columns in the order and with the types of these files. */
  public SourceTable inLayout(FileLayout layout) {
    Comparator<SourceColumn> order =
        Comparator.comparing(column -> layout.schema().indexOf(column.name()));
    return mapped(
            mapping ->
                new RowMapping(
                    mapping.columns().stream().sorted(order).toList(),
                    style(layout.format(), mapping.style().timestamps(), zone())))
        .storedAs(layout.schema());
  }

  /** True if one read serves files of both layouts. */
  public boolean readsAlike(FileLayout one, FileLayout other) {
    return one.format().equals(other.format())
        && inLayout(one).schema().equals(inLayout(other).schema());
  }

  /** Returns the latest period before this one that has a row, or one in 1970 or before. */
  public SyncPeriod newestBefore(SyncPeriod period) {
    Instant newest =
        shards.stream()
            .map(shard -> shard.stamps().newest(shard.selection(), zone().startOf(period)))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    return Collections.min(
        List.of(
            period.plus(-1),
            SyncPeriod.containing(zone().show(newest).toLocalDateTime(), period.isHour())));
  }

  /** Returns the periods from {@code first} on, and before {@code end}, that now have rows. */
  public List<SyncPeriod> periodsWithRows(SyncPeriod first, SyncPeriod end) {
    List<SyncPeriod> found = new ArrayList<>();
    for (SyncPeriod at = end; at.isAfter(first); ) {
      at = newestBefore(at);
      if (!at.isBefore(first)) {
        found.add(at);
      }
    }
    return found;
  }

  public SourceTable mapped(UnaryOperator<RowMapping> change) {
    return new SourceTable(
        shards.stream().map(shard -> shard.withMapping(change.apply(shard.mapping()))).toList(),
        source);
  }

  /** Returns the database's name for messages. */
  public String product() {
    return first().database().login().product();
  }

  /** Returns the source's columns that are copied as they are, under the source's names. */
  public List<SourceColumn> clearColumns() {
    ColumnChoices choices = source().choices();
    return mapping().columns().stream()
        .filter(
            column ->
                !column.name().equals(source().shardColumn())
                    && !choices.added().containsKey(column.name()))
        .map(column -> column.named(choices.sourceName(column.name())))
        .filter(column -> !choices.hides(column.name()))
        .toList();
  }

  public Comments comments() {
    return new Comments(
        first().relation().comment(),
        mapping().columns().stream().collect(toMap(SourceColumn::name, SourceColumn::comment)));
  }
}

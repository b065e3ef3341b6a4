package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.dataset.FileLayout;
import dev.ladle.common.format.FileFormat;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.manifest.TableVersion;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Remedy;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The MySQL side of a snapshot. All its shards have the same columns.
 *
 * @param source how a manifest describes it
 */
public record SourceTable(List<Shard> shards, Provenance.Source source) {
  public static SourceTable open(
      List<SourceDatabase> servers, SourceRequest request, ValueStyle style) {
    List<ShardFinder.Found> found = ShardFinder.find(servers, request);
    // Shards may order their columns differently, and all are read into files of one schema.
    List<String> columns =
        request.columns().isEmpty()
            ? Relation.names(found.get(0).relation().columns())
            : request.columns();
    List<Shard> shards = found.stream().map(each -> shard(each, columns, request, style)).toList();
    Shard first = shards.get(0);
    Map<String, String> types = new LinkedHashMap<>();
    first.mapping().columns().forEach(column -> types.put(column.name(), column.type().declared()));
    if (request.shardColumn() != null) {
      types.put(
          request.shardColumn(),
          shards.stream()
              .map(shard -> requireNonNull(shard.name()).replace("'", "''"))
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
            Relation.names(first.relation().require(request.columns(), "--columns")),
            types,
            Stream.concat(
                    Stream.ofNullable(request.shardColumn()), Relation.names(first.key()).stream())
                .toList(),
            Relation.names(first.checks().columns()),
            request.checkUnit() == null
                ? null
                : request.checkUnit().name().toLowerCase(Locale.ROOT),
            style.zone().name(),
            style.timestamps().name().toLowerCase(Locale.ROOT),
            request.shardColumn(),
            null,
            null));
  }

  /** Returns the same table, with what the catalog shows of each shard's storage. */
  public SourceTable withVersions() {
    Map<String, TableVersion> versions = new TreeMap<>();
    shards.forEach(
        shard ->
            versions.put(
                requireNonNullElse(shard.name(), ""),
                shard.database().metadata().version(shard.relation())));
    return new SourceTable(shards, source.withVersions(versions));
  }

  /**
   * Returns the table that a snapshot was read from, with its present columns mapped as they were
   * stored.
   */
  public static SourceTable behind(List<SourceDatabase> servers, Partition snapshot) {
    Manifest manifest = snapshot.manifest();
    Provenance.Source source = manifest.provenance().source();
    if (source == null || source.key().isEmpty()) {
      throw notMadeBySync(snapshot.location());
    }
    Zone zone =
        Zone.among(
            servers.stream().map(server -> server.metadata().zone()).toList(),
            source.timeZone() == null ? null : ZoneId.of(source.timeZone()));
    ValueStyle style = style(manifest.format(), timestamps(source), zone);
    return open(servers, SourceRequest.of(source), style).storedAs(manifest.schema());
  }

  static LadleException notMadeBySync(Location snapshot) {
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

  private static Shard shard(
      ShardFinder.Found found, List<String> names, SourceRequest request, ValueStyle style) {
    Relation relation = found.relation();
    List<SourceColumn> columns = new ArrayList<>(relation.require(names, "--columns"));
    List<SourceColumn> key =
        relation.require(
            request.key().isEmpty() ? relation.naturalKey() : request.key(), "--merge-key");
    if (key.isEmpty()) {
      throw new LadleException(
          relation.name()
              + " has no primary key and no NOT NULL unique key. Name the columns that identify a"
              + " row with "
              + Remedy.firstOffered("--merge-key.", "ladle sync --merge-key."));
    }
    if (!columns.containsAll(key)) {
      throw new UsageException(
          "--columns leaves out part of the key ("
              + String.join(", ", Relation.names(key))
              + "). Add it.");
    }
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
    CheckColumns checks =
        new CheckColumns(
                relation.require(request.checkColumns(), "--check-column"),
                request.checkUnit(),
                style.zone())
            .requireDays();
    return new Shard(
        found.name(),
        found.database(),
        new Selection(relation, Sql.condition(request.filter())),
        new RowMapping(columns, style),
        key,
        checks);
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
    return first().mapping().schema();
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

  public SourceTable mapped(UnaryOperator<RowMapping> change) {
    return new SourceTable(
        shards.stream()
            .map(
                shard ->
                    new Shard(
                        shard.name(),
                        shard.database(),
                        shard.selection(),
                        change.apply(shard.mapping()),
                        shard.key(),
                        shard.checks()))
            .toList(),
        source);
  }
}

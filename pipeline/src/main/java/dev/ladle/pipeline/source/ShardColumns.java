package dev.ladle.pipeline.source;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueStyle;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Gives all shards the same columns, although an ALTER reaches them one after another. */
final class ShardColumns {
  private ShardColumns() {}

  /** A shard that lacks a column gets NULL for it. Tables that are too unlike are refused. */
  static List<ShardFinder.Found> align(List<ShardFinder.Found> shards, ValueStyle style) {
    if (shards.size() == 1) {
      return shards;
    }
    Map<String, SourceColumn> all = new LinkedHashMap<>();
    for (ShardFinder.Found shard : shards) {
      for (SourceColumn column : shard.relation().columns()) {
        all.merge(
            column.name().toLowerCase(Locale.ROOT),
            column,
            (one, other) ->
                wider(one, other, style)
                    .orElseThrow(
                        () ->
                            unlike(
                                shard,
                                shards.stream()
                                    .filter(each -> each.relation().columns().contains(one))
                                    .findFirst()
                                    .orElseThrow(),
                                "its column "
                                    + other.name()
                                    + " is "
                                    + other.type()
                                    + ", and elsewhere "
                                    + one.type())));
      }
    }
    return shards.stream()
        .map(
            shard -> {
              Relation own = shard.relation();
              if (!own.naturalKey().equals(shards.get(0).relation().naturalKey())) {
                throw unlike(shard, shards.get(0), "its key is " + own.naturalKey());
              }
              if (2 * own.columns().size() <= all.size()) {
                throw unlike(
                    shard,
                    Collections.max(
                        shards, Comparator.comparing(each -> each.relation().columns().size())),
                    "it has only "
                        + own.columns().size()
                        + " of the "
                        + all.size()
                        + " columns of all shards");
              }
              return new ShardFinder.Found(
                  shard.name(),
                  shard.database(),
                  own.withColumns(
                      all.values().stream()
                          .map(
                              column ->
                                  own.find(column.name())
                                      .map(found -> found.named(column.name()))
                                      .orElse(column.asNull()))
                          .toList(),
                      name -> name));
            })
        .toList();
  }

  /** Returns the one of the two whose type holds the values of both. */
  static Optional<SourceColumn> wider(SourceColumn one, SourceColumn other, ValueStyle style) {
    if (one.type().equals(other.type())) {
      return Optional.of(one.isAlwaysNull() ? other : one);
    }
    ValueStyle natural = style.withTypes(Map.of());
    ColumnType first = one.storedType(natural);
    ColumnType second = other.storedType(natural);
    if (first.equals(second)) {
      return Optional.of(other.type().capacity() > one.type().capacity() ? other : one);
    }
    return Projection.widens(first, second)
        ? Optional.of(other)
        : Projection.widens(second, first) ? Optional.of(one) : Optional.empty();
  }

  private static LadleException unlike(
      ShardFinder.Found shard, ShardFinder.Found first, String difference) {
    return new LadleException(
        "The shard %s differs from %s: %s. Alter them to agree, or narrow the pattern.",
        shard.name(), first.name(), difference);
  }
}

package dev.ladle.pipeline.verify;

import dev.ladle.common.model.MergeRules;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.merger.sort.KeyRange;
import dev.ladle.pipeline.source.Shard;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keys that the source has with a stamp from before the window, and that a snapshot lacks or marks.
 *
 * @param conditions by shard; null if the keys are too many, or cannot be named exactly
 */
public record ReturnedKeys(long count, @Nullable Map<String, Sql> conditions) {
  public static final ReturnedKeys NONE = new ReturnedKeys(0, Map.of());

  private static final int MOST_KEYS_IN_A_STATEMENT = 1000;
  // SQL Server binds no more than 2,100 values, and the window needs some.
  private static final int MOST_VALUES = 2000;

  static ReturnedKeys of(Dataset keys, ComparedColumns columns, ScratchSpace scratch)
      throws IOException {
    if (keys.rows() == 0) {
      return NONE;
    }
    List<Shard> shards = columns.table().shards();
    if (keys.rows() > MOST_KEYS_IN_A_STATEMENT
        || keys.rows() * shards.get(0).key().size() > MOST_VALUES
        || shards.stream()
            .flatMap(shard -> shard.key().stream())
            .anyMatch(column -> column.canLoseCharacters() || column.isMasked())) {
      return new ReturnedKeys(keys.rows(), null);
    }
    Map<String, Sql> conditions = new HashMap<>();
    StoredRows.of(new MergeBase(keys, MergeRules.PLAIN), columns, scratch)
        .scan(
            KeyRange.ALL,
            batch -> {
              Shard shard = shards.get(batch.shard());
              conditions.merge(
                  String.valueOf(shard.name()),
                  Sql.any(
                      shard
                          .database()
                          .checksums()
                          .keyConditions(
                              shard.mapping().withColumns(shard.key()),
                              batch.keys().copy(batch.from(), batch.to()))),
                  Sql::or);
            });
    return new ReturnedKeys(keys.rows(), conditions);
  }

  public boolean needWholeTable() {
    return conditions == null;
  }

  /** Returns a condition that their rows meet. */
  public Sql in(Shard shard) {
    return conditions == null
        ? Sql.FALSE
        : conditions.getOrDefault(String.valueOf(shard.name()), Sql.FALSE);
  }
}

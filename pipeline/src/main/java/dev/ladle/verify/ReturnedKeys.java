package dev.ladle.verify;

import dev.ladle.checksum.KeyLookup;
import dev.ladle.merge.Base;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Provenance;
import dev.ladle.sort.KeyRange;
import dev.ladle.table.Shard;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keys that MySQL has with a stamp from before the window, and that a snapshot lacks or marks.
 *
 * @param conditions by shard; null if the keys are too many, or cannot be named exactly
 */
public record ReturnedKeys(long count, @Nullable Map<String, Sql> conditions) {
  public static final ReturnedKeys NONE = new ReturnedKeys(0, Map.of());

  private static final int MOST_KEYS_IN_A_STATEMENT = 1000;

  static ReturnedKeys of(Dataset keys, Columns columns, Scratch scratch) throws IOException {
    if (keys.rows() == 0) {
      return NONE;
    }
    List<Shard> shards = columns.table().shards();
    if (keys.rows() > MOST_KEYS_IN_A_STATEMENT
        || shards.stream()
            .flatMap(shard -> shard.key().stream())
            .anyMatch(SourceColumn::canLoseCharacters)) {
      return new ReturnedKeys(keys.rows(), null);
    }
    Map<String, Sql> conditions = new HashMap<>();
    new StoredRows(new Base(keys, Provenance.Merging.PLAIN), columns, scratch)
        .scan(
            KeyRange.ALL,
            stretch -> {
              Shard shard = shards.get(stretch.shard());
              conditions.merge(
                  String.valueOf(shard.name()),
                  Sql.any(
                      KeyLookup.conditions(
                          shard.mapping().withColumns(shard.key()),
                          stretch.keys().copy(stretch.from(), stretch.to()))),
                  Sql::or);
            });
    return new ReturnedKeys(keys.rows(), conditions);
  }

  public boolean needWholeTable() {
    return conditions == null;
  }

  /** A condition that their rows meet. */
  public Sql in(Shard shard) {
    return conditions == null
        ? Sql.FALSE
        : conditions.getOrDefault(String.valueOf(shard.name()), Sql.FALSE);
  }
}

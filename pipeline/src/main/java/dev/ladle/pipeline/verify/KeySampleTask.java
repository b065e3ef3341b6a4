package dev.ladle.pipeline.verify;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.Engine;
import dev.ladle.merger.sort.KeyRange;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Counts each shard's stored rows in one range of keys, and takes keys at even steps.
 *
 * @param strides by shard, how many rows make a step; 0 to take no keys
 */
record KeySampleTask(StoredRows stored, KeyRange range, List<Long> strides)
    implements Engine.Task<List<KeySampleTask.Sample>> {
  record Sample(long rows, Batch keys) {}

  @Override
  public List<Sample> run(Engine.Attempt attempt) throws IOException {
    long[] rows = new long[strides.size()];
    List<Batch> keys = strides.stream().map(stride -> new Batch(stored.key())).toList();
    stored.scanKeys(
        range,
        batch -> {
          int shard = batch.shard();
          if (shard == StoredRows.UNKNOWN_SHARD) {
            return;
          }
          long stride = strides.get(shard);
          if (stride > 0) {
            for (long row = batch.from() + stride - 1 - rows[shard] % stride;
                row < batch.to();
                row += stride) {
              keys.get(shard).addRow(batch.keys(), (int) row);
            }
          }
          rows[shard] += batch.to() - batch.from();
        });
    return IntStream.range(0, rows.length)
        .mapToObj(shard -> new Sample(rows[shard], keys.get(shard)))
        .toList();
  }
}

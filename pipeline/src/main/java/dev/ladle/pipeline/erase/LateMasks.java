package dev.ladle.pipeline.erase;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Mask;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.Vector;
import dev.ladle.pipeline.status.ClearValues;
import dev.ladle.tables.Rewrite;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies masks to stored rows.
 *
 * @param masks for some columns, a mask's name or {@link ClearValues#EXCLUDED}
 * @param dropped the excluded columns that the files can do without. Others become NULL
 */
record LateMasks(
    Schema stored,
    Map<String, String> masks,
    Set<String> dropped,
    StoredValues values,
    @Nullable MaskKey key)
    implements Rewrite.Filter {
  @Override
  public Schema schema() {
    return new Schema(
        stored.columns().stream()
            .filter(column -> !dropped.contains(column.name()))
            .map(
                column ->
                    !masks.containsKey(column.name())
                            || ClearValues.leavesNothing(masks.get(column.name()))
                        ? column
                        : new Column(column.name(), ColumnType.of(ColumnType.Kind.STRING)))
            .toList());
  }

  @Override
  public boolean keepsOrder(String column) {
    return !masks.containsKey(column);
  }

  @Override
  public Batch apply(Batch rows, BitSet removed) {
    Schema schema = schema();
    return Batch.of(
        schema,
        i -> {
          String name = schema.name(i);
          Vector clear = rows.column(stored.indexOf(name));
          String mask = masks.get(name);
          if (mask == null || !ClearValues.leavesNothing(mask)) {
            return mask == null
                ? clear
                : values.masked(
                    name, clear, new Mask(mask.equals("hash") ? requireNonNull(key) : null));
          }
          Vector none = new Vector(clear.type());
          IntStream.range(0, rows.size()).forEach(row -> none.addNull());
          return none;
        });
  }
}

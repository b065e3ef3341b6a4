package dev.ladle.tables;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Some files of a period, to be written anew without what they must no longer hold.
 *
 * @param data its rows, whoever wrote them
 * @param touched the names of the files to change, among them an increment's files of keys
 * @param filters gives each file its own, from the rows or the keys that it is part of
 * @param provenance for its new manifest
 */
public record Rewrite(
    PeriodPartition place,
    Dataset data,
    Set<String> touched,
    Function<Dataset, Filter> filters,
    Provenance provenance) {

  /** Changes the batches of one file. */
  public interface Filter {
    Schema schema();

    /** Returns as many rows, and marks those to leave out. It may change the batch. */
    Batch apply(Batch rows, BitSet removed);

    /** False if the column's values may end up in another order. */
    boolean keepsOrder(String column);
  }

  /** A new file, and the positions of the old one's rows that it lacks. */
  public record Written(DataFile file, BitSet removed) {}

  public boolean touches(DataFile file) {
    return touched.contains(file.name());
  }

  /** Returns no rows, with the columns and the order that these will have. */
  public Dataset shape(Dataset rows, Location directory) {
    Filter filter = filters.apply(rows);
    return new Dataset(
        directory,
        rows.format(),
        filter.schema(),
        List.of(),
        rows.sortedBy().stream().allMatch(filter::keepsOrder) ? rows.sortedBy() : List.of(),
        false);
  }

  /** The rows that a period has deleted from a shared file pass the filter too. */
  public Written write(Dataset rows, DataFile file, Location directory, String name)
      throws IOException {
    Dataset shape = shape(rows, directory);
    Filter filter = filters.apply(rows);
    BitSet all = new BitSet();
    try (BatchReader in = rows.read(file.withDeletedRows());
        PartWriter out =
            new PartWriter(
                new PartSpec(directory, shape.format(), shape.schema(), shape.sortedBy()), name)) {
      long position = 0;
      for (Batch batch = in.next(); batch != null; batch = in.next()) {
        BitSet removed = new BitSet();
        Batch result = filter.apply(batch, removed);
        for (int from = removed.nextClearBit(0), to;
            from < result.size();
            from = removed.nextClearBit(to)) {
          to = removed.nextSetBit(from) < 0 ? result.size() : removed.nextSetBit(from);
          out.append(result, from, to);
        }
        out.endOfBatch();
        if (file.shared() != null) {
          int first = Math.toIntExact(position);
          removed.stream().forEach(row -> all.set(first + row));
        }
        position += batch.size();
      }
      return new Written(out.finish().file(), all);
    }
  }
}

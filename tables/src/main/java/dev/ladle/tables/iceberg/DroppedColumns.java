package dev.ladle.tables.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Schema;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.SharedFile;
import dev.ladle.formats.parquet.ParquetFormat;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.TableMetadata;

/**
 * Finds the files that still hold a column which no period shows, so that no search can reach its
 * values.
 */
final class DroppedColumns {
  private DroppedColumns() {}

  /** Returns them under the first period that has each. A log's periods keep their own columns. */
  static Map<SyncPeriod, List<DataFile>> find(Versions versions) throws IOException {
    Map<SyncPeriod, List<DataFile>> found = new TreeMap<>();
    TableMetadata table = versions.metadata();
    Set<String> seen = new HashSet<>();
    for (SyncPeriod period :
        table.spec(0).isPartitioned() ? Set.<SyncPeriod>of() : versions.tagged().keySet()) {
      for (DataFile file : versions.read(period).manifest().files()) {
        SharedFile shared = requireNonNull(file.shared());
        if (seen.add(shared.address())
            && shared.fieldIds().size() < table.lastColumnId()
            && !shared.fieldIds().containsAll(ParquetFormat.fieldIds(shared.location()))) {
          found.computeIfAbsent(period, absent -> new ArrayList<>()).add(file);
        }
      }
    }
    return found;
  }

  /** Returns what writes a period's files again with just the columns that it shows. */
  static Rewrite removal(Versions versions, SyncPeriod period, List<DataFile> files)
      throws IOException {
    Partition stored = versions.read(period);
    return new Rewrite(
        new PeriodPartition(period, Versions.layout(stored.manifest()), stored.location()),
        stored.data(),
        files.stream().map(DataFile::name).collect(toSet()),
        rows -> new AllRows(rows.schema()),
        stored.provenance());
  }

  private record AllRows(Schema schema) implements Rewrite.Filter {
    @Override
    public Batch apply(Batch rows, BitSet removed) {
      return rows;
    }

    @Override
    public boolean keepsOrder(String column) {
      return true;
    }
  }
}

package dev.ladle.pipeline.erase;

import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Tasks;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.Table;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One period's files in one of a copy's tables.
 *
 * @param manifest null if another tool wrote them
 * @param keys an increment's deleted keys
 */
record StoredPeriod(
    Table table,
    PeriodPartition place,
    @Nullable Manifest manifest,
    Dataset rows,
    List<Dataset> keys) {
  /** Receives some of a file's rows, whose columns are decoded only when they are asked for. */
  interface Visitor {
    void visit(int size, IntFunction<Vector> columns);
  }

  List<Dataset> datasets() {
    return Stream.concat(Stream.of(rows), keys.stream()).toList();
  }

  /** Returns what its next manifest says of its origin. */
  Provenance erased(Clock clock) {
    return (manifest != null
            ? manifest.provenance()
            : Provenance.of("erase", clock.instant(), clock, List.of(place.location())))
        .erased(clock.instant());
  }

  /** Visits the rows that the period has deleted from a shared file too. */
  static void scan(Dataset data, DataFile file, Visitor visitor) throws IOException {
    if (data.foreign() || file.isUnsorted() || data.format().rowGroups().isEmpty()) {
      data.only(List.of(file.withDeletedRows()))
          .forEach(rows -> visitor.visit(rows.size(), rows::column));
      return;
    }
    Projection projection = new Projection(data.columnsOf(file), data.schema());
    try (RowGroupFile in = data.openGroups(file)) {
      for (RowGroup group : in.groups()) {
        Tasks.checkNotStopped();
        visitor.visit(
            group.rows(), column -> projection.column(column, group.rows(), group::decode));
      }
    }
  }
}

package dev.ladle.pipeline.imports;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/** Which of the source's rows an import reads. */
public interface Slice {
  Slice WHOLE = (database, selection, zone, reporter) -> new Bounds(Sql.TRUE, null, null, null);

  /**
   * A slice as it stands now.
   *
   * @param condition {@link Sql#FALSE} if there is nothing new
   * @param nextLastValue where the next incremental import starts
   * @param openAt the clock, if it is a day that has not ended
   */
  record Bounds(
      Sql condition,
      @Nullable OffsetDateTime from,
      @Nullable OffsetDateTime to,
      @Nullable String nextLastValue,
      @Nullable OffsetDateTime openAt) {
    Bounds(
        Sql condition,
        @Nullable OffsetDateTime from,
        @Nullable OffsetDateTime to,
        @Nullable String nextLastValue) {
      this(condition, from, to, nextLastValue, null);
    }

    boolean isNothingNew() {
      return condition.equals(Sql.FALSE);
    }
  }

  Bounds bounds(SourceDatabase database, Selection selection, Zone zone, Reporter reporter)
      throws IOException;
}

package dev.ladle.pipeline.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.SyncPeriod;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.tables.manifest.Provenance;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One source table that feeds a snapshot. Most snapshots have just one.
 *
 * @param name the value of the shard column, which {@code mapping} then selects as a constant
 * @param selection the rows that pass the user's filter
 * @param key the key's columns in this table, so without the shard column
 * @param counter the growing id by which rows are appended, in place of {@code checks}
 */
public record Shard(
    @Nullable String name,
    SourceDatabase database,
    Selection selection,
    RowMapping mapping,
    List<SourceColumn> key,
    CheckColumns checks,
    @Nullable SourceColumn counter) {
  /** Returns its name in a manifest, which is empty for a table that is not sharded. */
  public String id() {
    return requireNonNullElse(name, "");
  }

  public Shard withMapping(RowMapping other) {
    return new Shard(name, database, selection, other, key, checks, counter);
  }

  /** Selects the rows of a range of its growing id. */
  public Selection within(Provenance.IdRange ids) {
    Watermarks.Counter values = database.watermarks().counter(requireNonNull(counter));
    return selection
        .and(ids.upTo() == null ? Sql.FALSE : values.atMost(ids.upTo()))
        .and(ids.after() == null ? Sql.TRUE : values.above(ids.after()));
  }

  /** Selects the rows that belong in a partition of the append mode. */
  public Selection within(SyncPeriod period, @Nullable Map<String, Provenance.IdRange> ids) {
    if (period.isUnstamped()) {
      return selection.and(
          counter != null
              ? counter.isNull()
              : stamps()
                  .unstamped()
                  .or(stamps().between(null, checks.zone().startOf(LocalDate.EPOCH.plusDays(1))))
                  .or(stampedAhead(Duration.ofDays(366))));
    }
    return ids != null
        ? within(ids.getOrDefault(id(), new Provenance.IdRange(null, null)))
        : selection.and(
            stamps().between(checks.zone().startOf(period), checks.zone().endOf(period)));
  }

  /**
   * Selects the rows whose stamps lie so far after the clock that no night will soon reach them.
   */
  public Sql stampedAhead(Duration lead) {
    return stamps()
        .between(
            checks.zone().from(checks.zone().show(database.watermarks().clock().plus(lead))), null);
  }

  public boolean hasRows(Sql condition) {
    return !condition.equals(Sql.FALSE) && database.metadata().exists(selection.and(condition));
  }

  public Relation relation() {
    return selection.relation();
  }

  public Watermarks.Stamps stamps() {
    return database.watermarks().stamps(checks);
  }

  /**
   * Prefers the key, because a row whose split value changed between two splits would be read twice
   * or not at all.
   */
  public List<SourceColumn> splitBy(ReadOptions reading) {
    List<SourceColumn> asked = relation().require(reading.splitBy(), "--split-by");
    return !asked.isEmpty()
            && (reading.consistent()
                || database.isolation(relation()) == SourceDatabase.Isolation.WHOLE_READ
                || key.containsAll(asked))
        ? asked
        : key;
  }
}

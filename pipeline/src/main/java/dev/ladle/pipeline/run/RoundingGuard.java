package dev.ladle.pipeline.run;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stops an append table when an ALTER has rounded a column. The stored rows would look purged, and
 * the rounded ones new.
 */
record RoundingGuard(SourceTable table, Provenance.Source was) {
  static void check(SourceTable table, @Nullable Manifest latest) {
    Provenance.Source was = latest == null ? null : latest.provenance().source();
    if (was != null) {
      table.shards().forEach(shard -> new RoundingGuard(table, was).check(shard));
    }
  }

  private void check(Shard shard) {
    for (SourceColumn column : shard.mapping().columns()) {
      String name = column.name();
      String declared = declared(name);
      if (declared != null
          && !name.equals(table.source().shardColumn())
          && !column.isAlwaysNull()
          && !column.isVolatile()
          && column.type().rounds(column.type().withDeclaration(declared))
          && !isShardsOwnType(shard, column)
          && !isLeftOutOfComparisons(column, declared)) {
        throw new LadleException(
            "The source has rounded the column %s, which was %s, so stored rows cannot be told from"
                + " new ones. Changing the type back does not restore the values. Keep this copy"
                + " for the past, and start one in another --warehouse-dir, with the same mode,"
                + " masks and other options.",
            name, declared);
      }
    }
  }

  /** Returns the column's earlier type, whether the user or the source has renamed it since. */
  private @Nullable String declared(String name) {
    Map<String, String> types = was.mysqlTypes();
    String former = was.choices().storedName(table.source().choices().sourceName(name));
    if (types.containsKey(former) || types.containsKey(name)) {
      return types.getOrDefault(former, types.get(name));
    }
    return table.source().checkColumns().equals(List.of(name)) && was.checkColumns().size() == 1
        ? types.get(was.checkColumns().get(0))
        : null;
  }

  /** A column that the files now hold in another type does not tell stored rows from new ones. */
  private boolean isLeftOutOfComparisons(SourceColumn column, String declared) {
    ValueStyle style = table.mapping().style();
    return !table.key().contains(column.name())
        && !table.source().checkColumns().contains(column.name())
        && style.format().storesTypes()
        && !Projection.widens(
            column.declaredAs(declared).storedType(style), column.storedType(style));
  }

  /** True if a shard is new, or has had a coarser type than the others all along. */
  private boolean isShardsOwnType(Shard shard, SourceColumn column) {
    if (shard.name() == null || was.versions() == null) {
      return false;
    }
    TableVersion then = was.versions().get(shard.id());
    return then == null
        || column.type().canonicalName().equals(then.generated().get(column.name()));
  }
}

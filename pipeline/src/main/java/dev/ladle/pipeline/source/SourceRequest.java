package dev.ladle.pipeline.source;

import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.CheckColumns.Unit;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SyncMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

public record SourceRequest(
    String table,
    @Nullable String databases,
    @Nullable String shardColumn,
    @Nullable String filter,
    ColumnRequest columns,
    List<String> key,
    List<String> checkColumns,
    @Nullable Unit checkUnit,
    SyncMode mode) {
  public SourceRequest {
    if (shardColumn != null) {
      checkPattern(table, "--shard-tables");
    }
    if (shardColumn != null && databases != null) {
      checkPattern(databases, "--shard-databases");
    }
  }

  private static void checkPattern(String pattern, String option) {
    try {
      Pattern.compile(pattern);
    } catch (PatternSyntaxException e) {
      throw new UsageException(
          "%s %s is not a regular expression: %s. Write it as in 'orders_\\d+'.",
          option, Words.quoted(pattern), e.getDescription());
    }
  }

  /** Returns the request that a manifest records. */
  public static SourceRequest of(
      Provenance.Source source, SyncMode mode, @Nullable MaskKey maskKey) {
    String shardColumn = source.shardColumn();
    return new SourceRequest(
        source.table(),
        source.database().isEmpty() ? null : source.database(),
        shardColumn,
        source.filter(),
        ColumnRequest.of(source, maskKey),
        source.key().stream().filter(name -> !name.equals(shardColumn)).toList(),
        source.checkColumns(),
        source.checkUnit() == null
            ? null
            : Unit.valueOf(source.checkUnit().toUpperCase(Locale.ROOT)),
        mode);
  }

  SourceRequest identifiedBy(List<String> otherKey, List<String> otherChecks) {
    return new SourceRequest(
        table, databases, shardColumn, filter, columns, otherKey, otherChecks, checkUnit, mode);
  }

  public SourceRequest withColumns(ColumnRequest other) {
    return new SourceRequest(
        table, databases, shardColumn, filter, other, key, checkColumns, checkUnit, mode);
  }
}

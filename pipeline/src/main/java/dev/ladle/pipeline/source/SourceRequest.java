package dev.ladle.pipeline.source;

import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.CheckColumns.Unit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * What the user asks to copy.
 *
 * @param table a name, or with a shard column a regular expression
 * @param databases a name, or with a shard column a regular expression; without one, each server's
 *     own database is read
 * @param columns empty for all
 * @param key empty for the table's own
 */
public record SourceRequest(
    String table,
    @Nullable String databases,
    @Nullable String shardColumn,
    @Nullable String filter,
    List<String> columns,
    List<String> key,
    List<String> checkColumns,
    @Nullable Unit checkUnit) {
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
  public static SourceRequest of(Provenance.Source source) {
    String shardColumn = source.shardColumn();
    return new SourceRequest(
        source.table(),
        source.database().isEmpty() ? null : source.database(),
        shardColumn,
        source.filter(),
        source.selected(),
        source.key().stream().filter(name -> !name.equals(shardColumn)).toList(),
        source.checkColumns(),
        source.checkUnit() == null
            ? null
            : Unit.valueOf(source.checkUnit().toUpperCase(Locale.ROOT)));
  }
}

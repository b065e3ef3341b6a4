package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.Values;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.log.LogFeeds;
import dev.ladle.pipeline.feed.window.WholeReads;
import dev.ladle.pipeline.feed.window.WindowChanges;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.tables.manifest.SyncMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which rows and columns to copy. */
final class SyncSourceOptions {
  private enum Changes {
    WINDOW,
    WHOLE,
    BINLOG,
    WAL
  }

  @Option(
      names = "--changes",
      paramLabel = "HOW",
      description =
          "binlog goes by the log of MySQL or MariaDB, wal by PostgreSQL's, and window by the check"
              + " column. whole reads every row. Ladle chooses for a new table.")
  private Changes changes = Changes.WINDOW;

  @Option(
      names = "--check-column",
      paramLabel = "COLS",
      description = "The column that says when a row last changed. With several, any counts.")
  private List<String> checkColumns = new ArrayList<>();

  @Option(
      names = "--check-unit",
      paramLabel = "UNIT",
      description = "What an integer check column counts: seconds or millis.")
  private CheckColumns.@Nullable Unit checkUnit;

  @Option(
      names = "--merge-key",
      paramLabel = "COLS",
      description = "The columns that identify a row (the primary key).")
  private @Nullable String key;

  @Mixin private ColumnOptions columns = new ColumnOptions();

  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Copy only the rows that meet this condition.")
  private @Nullable String filter;

  @Option(
      names = "--shard-tables",
      paramLabel = "REGEX",
      description = "Read all these tables as one. --table then names the copy.")
  private @Nullable String shardTables;

  @Option(
      names = "--shard-databases",
      paramLabel = "REGEX",
      description = "Read the table from all these databases.")
  private @Nullable String shardDatabases;

  @Option(
      names = "--shard-column",
      paramLabel = "COL",
      description = "The added column that names each row's shard (shard).")
  private @Nullable String shardColumn;

  SourceRequest request(String table, SyncMode mode, int servers, Storage storage) {
    boolean sharded =
        servers > 1 || shardTables != null || shardDatabases != null || shardColumn != null;
    return new SourceRequest(
        sharded
            ? requireNonNullElse(shardTables, table.matches("\\w+") ? table : Pattern.quote(table))
            : table,
        shardDatabases,
        sharded ? requireNonNullElse(shardColumn, "shard") : null,
        filter == null || filter.isBlank() ? null : filter.strip(),
        columns.request(storage),
        Values.names(key),
        changes != Changes.WINDOW
            ? List.of()
            : checkColumns.stream()
                .flatMap(list -> Values.names(list).stream())
                .distinct()
                .toList(),
        changes != Changes.WINDOW ? null : checkUnit,
        mode);
  }

  boolean readsLog() {
    return changes == Changes.BINLOG || changes == Changes.WAL;
  }

  ChangeFeed.Factory changes(SourceRequest request, LogCache logs, Reporter reporter) {
    if (changes == Changes.WINDOW) {
      return WindowChanges::new;
    }
    if (!checkColumns.isEmpty() || checkUnit != null) {
      reporter.notice(
          "%s: %s needs no check column, so that is ignored.",
          request.table(), readsLog() ? "the log" : "a whole read");
    }
    if (changes == Changes.WHOLE) {
      return new WholeReads();
    }
    return LogFeeds.of(changes.name().toLowerCase(Locale.ROOT), request, logs);
  }

  @Nullable MaskKey maskKey(Storage storage) {
    return columns.key(storage);
  }
}

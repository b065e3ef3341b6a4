package dev.ladle.it.contract;

import dev.ladle.extractor.log.LogCache;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.log.LogFeeds;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.tables.manifest.SyncMode;
import java.util.List;
import org.junit.jupiter.api.AutoClose;

class LogChangesIT extends MergeFeedContract {
  @AutoClose private final LogCache cache = new LogCache();

  @Override
  ChangeFeed.Factory factory() {
    return LogFeeds.of(
        "binlog",
        new SourceRequest(
            "t",
            null,
            null,
            null,
            ColumnRequest.of(List.of()),
            List.of(),
            List.of(),
            null,
            SyncMode.MERGE),
        cache);
  }

  @Override
  List<String> loadOptions() {
    return List.of("--changes", "binlog");
  }
}

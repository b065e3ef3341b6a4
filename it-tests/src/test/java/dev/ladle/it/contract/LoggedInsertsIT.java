package dev.ladle.it.contract;

import dev.ladle.extractor.log.LogCache;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.log.LogFeeds;
import org.junit.jupiter.api.AutoClose;

class LoggedInsertsIT extends ChangeFeedContract {
  @AutoClose private final LogCache cache = new LogCache();

  @Override
  ChangeFeed.Factory factory() {
    cache.expect((database, name) -> name.equals("t"), true);
    return new LogFeeds("binlog", cache, true);
  }
}

package dev.ladle.it.contract;

import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.append.AppendedRows;

class AppendedRowsIT extends ChangeFeedContract {
  @Override
  ChangeFeed.Factory factory() {
    return request -> new AppendedRows(request, null);
  }
}

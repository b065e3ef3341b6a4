package dev.ladle.pipeline.feed.window;

import dev.ladle.pipeline.feed.ChangeFeed;

/** Opens the feed for a table that is read whole each night, which is a window with no bounds. */
public record WholeReads() implements ChangeFeed.Factory {
  @Override
  public ChangeFeed open(ChangeFeed.Request request) {
    return new WindowChanges(request);
  }

  @Override
  public boolean readsWhole() {
    return true;
  }
}

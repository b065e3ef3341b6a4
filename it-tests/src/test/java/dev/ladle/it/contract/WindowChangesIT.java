package dev.ladle.it.contract;

import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.window.WindowChanges;
import java.util.List;

class WindowChangesIT extends MergeFeedContract {
  @Override
  ChangeFeed.Factory factory() {
    return WindowChanges::new;
  }

  @Override
  List<String> loadOptions() {
    return List.of("--check-column", "u");
  }
}

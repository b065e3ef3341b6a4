package dev.ladle.it.contract;

import dev.ladle.pipeline.changes.ChangeSource;
import dev.ladle.pipeline.changes.window.WindowChanges;
import java.util.List;

class WindowChangesIT extends ChangeSourceContract {
  @Override
  ChangeSource.Factory factory() {
    return WindowChanges::new;
  }

  @Override
  List<String> loadOptions() {
    return List.of("--check-column", "u");
  }
}

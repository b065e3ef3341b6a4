package dev.ladle.imports;

import dev.ladle.storage.Location;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Lets a saved job learn, after a crash, whether its last run published. */
public interface Bookmark {
  Bookmark NONE = target -> null;

  /** Durably notes a run that may publish there, and returns its name for the manifest. */
  @Nullable String begin(Location target) throws IOException;
}

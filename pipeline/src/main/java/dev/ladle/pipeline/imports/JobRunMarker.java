package dev.ladle.pipeline.imports;

import dev.ladle.common.storage.Location;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Lets a saved job learn, after a crash, whether its last run published. */
public interface JobRunMarker {
  JobRunMarker NONE = target -> null;

  /** Durably notes a run that may publish there, and returns its name for the manifest. */
  @Nullable String begin(Location target) throws IOException;
}

package dev.ladle.partition;

import dev.ladle.rows.Schema;
import dev.ladle.run.Reporter;
import dev.ladle.text.TextLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the user says about text that has no manifest to describe it. */
public record ForeignText(@Nullable Schema schema, TextLayout layout) {
  public static final ForeignText UNDESCRIBED = new ForeignText(null, TextLayout.DEFAULT);

  /** Only a warning, since one command may meet Sqoop's files tonight and Ladle's tomorrow. */
  public void warnIfUnused(List<Dataset> inputs, Reporter reporter) {
    if (!equals(UNDESCRIBED)
        && inputs.stream().noneMatch(data -> data.foreign() && !data.format().isParquet())) {
      reporter.warning(
          "--schema and the delimiter options were not used: they describe text that has no"
              + " manifest, and this data describes itself.");
    }
  }
}

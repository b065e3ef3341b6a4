package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.TextLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about data that has no manifest to describe it.
 *
 * @param sqoopZone if given, the schema describes {@link SqoopTypes} too
 * @param nestedAsText whether a column that no type of ours holds may be given as text, because no
 *     file is written from it
 */
public record ForeignText(
    @Nullable Schema schema, TextLayout layout, @Nullable String sqoopZone, boolean nestedAsText) {
  public static final ForeignText UNDESCRIBED = new ForeignText(null, TextLayout.DEFAULT);

  public ForeignText(@Nullable Schema schema, TextLayout layout) {
    this(schema, layout, null);
  }

  public ForeignText(@Nullable Schema schema, TextLayout layout, @Nullable String sqoopZone) {
    this(schema, layout, sqoopZone, false);
  }

  public ForeignText withNestedAsText() {
    return new ForeignText(schema, layout, sqoopZone, true);
  }

  public @Nullable SqoopTypes sqoopTypes(Location directory) {
    return schema == null || sqoopZone == null
        ? null
        : new SqoopTypes(schema, sqoopZone, directory);
  }

  /** This only warns, because one command may read Sqoop's files tonight and Ladle's tomorrow. */
  public void warnIfUnused(List<Dataset> inputs, Reporter reporter) {
    boolean retyped = inputs.stream().anyMatch(data -> data.sqoop() != null);
    if (sqoopZone != null && !retyped) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "--sqoop-zone was not used: no input is Parquet from Sqoop with a time or decimal that"
              + " --schema names.");
    }
    if (!(retyped ? layout.equals(TextLayout.DEFAULT) : equals(UNDESCRIBED))
        && inputs.stream()
            .noneMatch(data -> data.foreign() && data.format().mayLackColumnNames())) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "--schema and the delimiter options were not used: they describe text that has no"
              + " manifest, and this data describes itself.");
    }
  }
}

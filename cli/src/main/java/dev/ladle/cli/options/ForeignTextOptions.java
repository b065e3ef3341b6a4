package dev.ladle.cli.options;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.ForeignText;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Describes data that Ladle did not write. */
public final class ForeignTextOptions {
  @Option(
      names = "--schema",
      paramLabel = "COLUMNS",
      description = "The columns of text that Ladle did not write, as in 'id int, name string'.")
  private @Nullable String schema;

  @Option(
      names = "--sqoop-zone",
      paramLabel = "ZONE",
      description =
          "The zone in which Sqoop wrote Parquet, whose times and decimals --schema then names.")
  private @Nullable ZoneId sqoopZone;

  @Mixin private TextOptions text = new TextOptions();
  @Mixin private InputTextOptions input = new InputTextOptions();

  public ForeignText describe() {
    TextLayout layout = input.over(text.over(TextLayout.DEFAULT));
    if (!layout.equals(text.over(input.over(TextLayout.DEFAULT)))) {
      throw new UsageException(
          "A text option disagrees with its input form, such as --input-fields-terminated-by, but"
              + " text is written as it was read. Give one of the two.");
    }
    if (sqoopZone != null && schema == null) {
      throw new UsageException(
          "--sqoop-zone needs the real types of Sqoop's columns. Add them, as in --schema 'price"
              + " decimal(8,2), paid_at timestamp'.");
    }
    return new ForeignText(
        schema == null ? null : Schema.parse(schema),
        layout,
        sqoopZone == null ? null : sqoopZone.getId());
  }
}

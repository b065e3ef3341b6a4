package dev.ladle.cli.options;

import dev.ladle.partition.ForeignText;
import dev.ladle.rows.Schema;
import dev.ladle.run.UsageException;
import dev.ladle.text.TextLayout;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Describes text that Ladle did not write. */
public final class ForeignTextOptions {
  @Option(
      names = "--schema",
      paramLabel = "COLUMNS",
      description = "The columns of text that Ladle did not write, as in 'id int, name string'.")
  private @Nullable String schema;

  @Mixin private TextOptions text = new TextOptions();
  @Mixin private InputTextOptions input = new InputTextOptions();

  public ForeignText describe() {
    TextLayout layout = input.over(text.over(TextLayout.DEFAULT));
    if (!layout.equals(text.over(input.over(TextLayout.DEFAULT)))) {
      throw new UsageException(
          "An --input- option disagrees with the option of the same name, but text is written as it"
              + " was read. Give one of the two.");
    }
    return new ForeignText(schema == null ? null : Schema.parse(schema), layout);
  }
}

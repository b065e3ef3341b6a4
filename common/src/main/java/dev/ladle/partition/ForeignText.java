package dev.ladle.partition;

import dev.ladle.rows.Schema;
import dev.ladle.text.TextLayout;
import org.jspecify.annotations.Nullable;

/** What the user says about text that has no manifest to describe it. */
public record ForeignText(@Nullable Schema schema, TextLayout layout) {
  public static final ForeignText UNDESCRIBED = new ForeignText(null, TextLayout.DEFAULT);
}

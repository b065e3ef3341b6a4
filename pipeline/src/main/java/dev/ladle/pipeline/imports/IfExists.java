package dev.ladle.pipeline.imports;

import dev.ladle.formats.TextLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of the rows that the target already has.
 *
 * @param key the columns to merge by
 * @param oldText the layout of the text to merge into, where it has no manifest; null if it is the
 *     new text's
 */
public record IfExists(Action action, List<String> key, @Nullable TextLayout oldText) {
  public static final IfExists REFUSE = new IfExists(Action.REFUSE, List.of(), null);
  public static final IfExists REPLACE = new IfExists(Action.REPLACE, List.of(), null);
  public static final IfExists APPEND = new IfExists(Action.APPEND, List.of(), null);

  /** The choices. */
  public enum Action {
    REFUSE,
    REPLACE,
    APPEND,
    MERGE
  }

  public boolean keepsRows() {
    return action == Action.APPEND || action == Action.MERGE;
  }
}

package dev.ladle.pipeline.plan;

import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.edit.RowView;
import dev.ladle.pipeline.source.DeleteLimit;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a period must pass before it is published.
 *
 * @param assertions conditions that no new or changed row may make false. As in SQL's CHECK, an
 *     unknown result passes
 * @param maxChanged the most rows that may be inserted, updated or deleted
 */
public record Gates(
    List<String> assertions, @Nullable DeleteLimit maxChanged, boolean verifyFirst) {
  /** Fails if a condition does not suit the columns, before any row is read. */
  void checkSuit(FileLayout files) {
    assertions.forEach(assertion -> violations(assertion, files));
  }

  public static Predicate<RowView> violations(String assertion, FileLayout files) {
    return Conditions.compileNegated(assertion, "--assert", files.schema(), files.format());
  }
}

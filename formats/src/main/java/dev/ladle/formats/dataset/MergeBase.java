package dev.ladle.formats.dataset;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.rows.Schema;

/**
 * The old side of a merge, and the rules under which it was made.
 *
 * @param columns those that the result starts with: the data's own, unless a table wants others
 */
public record MergeBase(Dataset data, MergeRules rules, Schema columns) {
  public MergeBase(Dataset data, MergeRules rules) {
    this(data, rules, data.schema());
  }

  public MergeBase withData(Dataset other) {
    return new MergeBase(other, rules);
  }
}

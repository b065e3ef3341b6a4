package dev.ladle.formats.dataset;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;

/** A merge's files, not yet published. */
public record MergeResult(Dataset data, Counts counts, MergeRules rules) {

  public MergeResult plus(Counts more) {
    return new MergeResult(data, counts.plus(more), rules);
  }

  /** Records a table's policy for deleted rows, however this merge's were found. */
  public MergeResult under(WhenMissing policy) {
    return new MergeResult(data, counts, rules.withWhenMissing(policy));
  }
}

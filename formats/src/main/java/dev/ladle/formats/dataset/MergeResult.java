package dev.ladle.formats.dataset;

import dev.ladle.common.model.MergeRules;

/** A merge's files, not yet published. */
public record MergeResult(Dataset data, Counts counts, MergeRules rules) {

  public MergeResult plus(Counts more) {
    return new MergeResult(data, counts.plus(more), rules);
  }
}

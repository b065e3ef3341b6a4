package dev.ladle.merger.merge;

import dev.ladle.common.dataset.Counts;
import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.manifest.MergeRules;
import dev.ladle.common.manifest.Provenance;

/** A merge's files, not yet published. */
public record MergeResult(Dataset data, Counts counts, MergeRules rules) {
  public Manifest manifest(Provenance provenance) {
    return Manifest.of(data, counts, provenance.withMerging(rules));
  }

  public MergeResult plus(Counts more) {
    return new MergeResult(data, counts.plus(more), rules);
  }
}

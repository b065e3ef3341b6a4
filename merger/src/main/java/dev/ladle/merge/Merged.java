package dev.ladle.merge;

import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;

/** A merge's files, not yet published. */
public record Merged(Dataset data, Counts counts, Provenance.Merging merging) {
  public Manifest manifest(Provenance provenance) {
    return Manifest.of(data, counts, provenance.withMerging(merging));
  }
}

package dev.ladle.merge;

/** A merge's files, not yet published. */
public record Merged(Dataset data, Counts counts, Provenance.Merging merging) {
  public Manifest manifest(Provenance provenance) {
    return Manifest.of(data, counts, provenance.withMerging(merging));
  }
}

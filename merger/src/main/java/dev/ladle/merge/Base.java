package dev.ladle.merge;

import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.ForeignText;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.storage.Location;
import java.io.IOException;

/** The old side of a merge, and the rules under which it was made. */
public record Base(Dataset data, Provenance.Merging merging) {
  public static Base open(Location location, String role, ForeignText text) throws IOException {
    Dataset data = Datasets.open(location, role, text);
    return new Base(
        data,
        data.foreign()
            ? Provenance.Merging.PLAIN
            : Manifest.read(location).orElseThrow().provenance().mergingOrPlain());
  }
}

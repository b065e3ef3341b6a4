package dev.ladle.formats.dataset;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns tasks' parts into a partition's files: empty ones go, small ones join, all are named. */
public final class PartAssembler {
  private static final long SMALL_BYTES = 16 << 20;
  private static final long JOINED_BYTES = 64 << 20;

  private PartAssembler() {}

  /** The file count follows the bytes. */
  public static Dataset pack(PartSpec spec, List<Part> parts, String prefix, int threads)
      throws IOException {
    return assemble(spec, parts, prefix, threads, SMALL_BYTES);
  }

  /** Each part that has rows becomes one file. */
  public static Dataset keepApart(PartSpec spec, List<Part> parts, String prefix)
      throws IOException {
    return assemble(spec, parts, prefix, 1, 0);
  }

  /** Joins all the parts into one file, which one rename can add to a directory. */
  public static DataFile joinAll(PartSpec spec, List<Part> parts, String name) throws IOException {
    return join(
        new PartSpec(spec.directory(), spec.format(), spec.schema(), List.of()),
        parts.stream().map(Part::file).filter(file -> file.rows() > 0).toList(),
        name);
  }

  private static Dataset assemble(
      PartSpec spec, List<Part> parts, String prefix, int threads, long smallBytes)
      throws IOException {
    List<Part> filled = parts.stream().filter(part -> part.file().rows() > 0).toList();
    List<String> sortedBy = Part.ascend(filled) ? spec.key() : List.of();
    PartSpec joined = new PartSpec(spec.directory(), spec.format(), spec.schema(), sortedBy);
    List<List<DataFile>> runs = runs(filled, smallBytes);
    List<DataFile> files =
        Tasks.run(
            IntStream.range(0, runs.size()).boxed().toList(),
            threads,
            i -> join(joined, runs.get(i), spec.format().fileName(prefix, i)));
    for (Part part : parts) {
      if (!runs.contains(List.of(part.file()))) {
        spec.directory().child(part.file().name()).deleteFile();
      }
    }
    return new Dataset(spec.directory(), spec.format(), spec.schema(), files, sortedBy, false);
  }

  /** With no parts there is still one run: an empty file shows readers the schema. */
  private static List<List<DataFile>> runs(List<Part> parts, long smallBytes) {
    List<List<DataFile>> runs = new ArrayList<>(List.of(new ArrayList<>()));
    long runBytes = 0;
    for (Part part : parts) {
      long bytes = part.file().bytes();
      boolean small = bytes < smallBytes;
      if (runBytes > 0 && (!small || runBytes >= JOINED_BYTES)) {
        runs.add(new ArrayList<>());
        runBytes = 0;
      }
      runs.get(runs.size() - 1).add(part.file());
      runBytes += small ? bytes : JOINED_BYTES;
    }
    return runs;
  }

  private static DataFile join(PartSpec spec, List<DataFile> run, String name) throws IOException {
    Location target = spec.directory().child(name);
    if (run.size() == 1) {
      spec.directory().child(run.get(0).name()).sized(run.get(0).bytes()).renameTo(target);
      return run.get(0).renamed(name);
    }
    RowGroupFile.Opener groups = spec.format().rowGroups().orElse(null);
    if (!run.isEmpty() && groups == null) {
      return concatenate(spec, run, target);
    }
    try (PartWriter out = new PartWriter(spec, name)) {
      for (DataFile file : run) {
        try (RowGroupFile in =
            requireNonNull(groups).open(spec.directory().child(file.name()), spec.schema())) {
          for (RowGroup group : in.groups()) {
            if (out.canCopy(group)) {
              out.copy(group, Map.of());
            } else {
              out.append(group.decodeAll(), 0, group.rows());
              out.endOfBatch();
            }
          }
        }
      }
      return out.finish().file();
    }
  }

  private static DataFile concatenate(PartSpec spec, List<DataFile> run, Location target)
      throws IOException {
    Checksum.Output out = new Checksum.Output(target.create());
    try (out) {
      spec.format()
          .concatenate(run.stream().map(file -> spec.directory().child(file.name())).toList(), out);
    }
    return new DataFile(
        target.name(),
        out.bytes(),
        run.stream().mapToLong(DataFile::rows).sum(),
        null,
        out.checksum());
  }
}

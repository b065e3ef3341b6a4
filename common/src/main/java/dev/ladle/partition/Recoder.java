package dev.ladle.partition;

import dev.ladle.rows.Batch;
import dev.ladle.rows.BatchReader;
import dev.ladle.run.LadleException;
import dev.ladle.run.Tasks;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.util.List;

/** Writes the same rows, in the same order, in another file format. */
public final class Recoder {
  private Recoder() {}

  public static Dataset recode(Dataset data, FileFormat format, Location scratch, int threads)
      throws IOException {
    PartSpec spec = new PartSpec(scratch, format, data.schema(), data.sortedBy());
    List<Part> parts =
        Tasks.run(
            data.files(),
            threads,
            file -> {
              try (BatchReader in = data.read(file);
                  PartWriter out = new PartWriter(spec, "." + file.name())) {
                for (Batch rows = in.next(); rows != null; rows = in.next()) {
                  out.append(rows, 0, rows.size());
                  out.endOfBlock();
                }
                return out.finish();
              }
            });
    if (parts.stream().anyMatch(part -> !part.valuesLikeNull().isEmpty())) {
      throw new LadleException(
          data.directory()
              + " holds values that the new format would turn into NULL. Choose another"
              + " --null-string and --null-non-string.");
    }
    return Assembler.keepApart(spec, parts, PartNames.unique());
  }
}

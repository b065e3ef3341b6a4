package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.registry.Formats;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Writes the same rows, in the same order, in another file format or under other column names. */
public final class FormatConverter {
  private FormatConverter() {}

  /** True if the data's INT96 values would show other times in files of this format. */
  public static boolean changesTimes(Dataset data, FileFormat format) {
    return format.storesTypes()
        && Int96Zones.appliesTo(data.schema())
        && Int96Zones.differ(data.format().int96Zone(), format.int96Zone());
  }

  public static Dataset recode(Dataset data, FileFormat format, Location scratch, int threads)
      throws IOException {
    return recode(data, new PartSpec(scratch, format, data.schema(), data.sortedBy()), threads);
  }

  /** {@code names} has the data's columns in their order, with their new names. */
  public static Dataset rename(Dataset data, Schema names, Location scratch, int threads)
      throws IOException {
    FileFormat format = data.format().withCompression(Compression.NONE);
    return recode(data, new PartSpec(scratch, format, names, List.of()), threads);
  }

  /** As {@link #rename}, but copies row groups as bytes. The key must keep its names. */
  public static Dataset relabel(Dataset data, Schema names, Location scratch, int threads)
      throws IOException {
    PartSpec spec = new PartSpec(scratch, data.format(), names, data.sortedBy());
    List<Part> parts =
        Tasks.run(
            data.files(),
            threads,
            file -> {
              try (RowGroupFile in = data.openGroups(file);
                  PartWriter out = new PartWriter(spec, "." + file.flatName())) {
                for (RowGroup group : in.groups()) {
                  RowGroup named = group.named(names).filter(out::canCopy).orElse(null);
                  if (named == null) {
                    out.append(Batch.of(names, group.decodeAll()::column), 0, group.rows());
                    out.endOfBatch();
                  } else {
                    out.copy(named, Map.of());
                  }
                }
                return out.finish();
              }
            });
    return PartAssembler.keepApart(spec, parts, PartNames.unique());
  }

  private static Dataset recode(Dataset data, PartSpec spec, int threads) throws IOException {
    String from = data.format().int96Zone();
    String to = changesTimes(data, spec.format()) ? spec.format().int96Zone() : from;
    return recode(data, spec, Int96Zones.conversion(from, to, data.directory()), threads);
  }

  /**
   * Turns instants into wall clocks, or back, where {@code wanted} has the other kind of time.
   *
   * @param zone gives the zone of the wall clocks; it is asked only if a column needs it
   */
  public static Dataset retime(
      Dataset data, FileLayout wanted, Supplier<String> zone, Location scratch, int threads)
      throws IOException {
    if (!WallClocks.differ(data.schema(), wanted.schema())) {
      return data;
    }
    WallClocks times =
        new WallClocks(
            wanted.schema(),
            Int96Zones.appliesTo(data.schema()) && data.format().int96Zone() != null
                ? data.format().int96Zone()
                : zone.get(),
            data.directory());
    FileFormat format = Formats.DEFAULT.withInt96Zone(wanted.format().int96Zone());
    return recode(
        data,
        new PartSpec(scratch, format, times.schema(data.schema()), data.sortedBy()),
        times,
        threads);
  }

  /** Returns the rows with just these columns, in this order. One that they lack is NULL. */
  public static Dataset project(Dataset data, FileLayout layout, Location scratch, int threads)
      throws IOException {
    return FileLayout.of(data).equals(layout)
        ? data
        : transform(
            data,
            new Projection(data.schema(), layout.schema()),
            layout.format(),
            scratch,
            threads);
  }

  /**
   * Returns the rows of one after another, in one file. A column that some lack is NULL in their
   * rows.
   */
  public static Dataset concatenate(List<Dataset> all, FileLayout layout, Location directory)
      throws IOException {
    PartSpec spec = new PartSpec(directory, layout.format(), layout.schema(), List.of());
    try (PartWriter out = new PartWriter(spec, ".joined")) {
      for (Dataset each : all) {
        Projection shown = new Projection(each.schema(), layout.schema());
        each.forEach(
            rows -> {
              out.append(shown.apply(rows), 0, rows.size());
              out.endOfBatch();
            });
      }
      return PartAssembler.keepApart(spec, List.of(out.finish()), PartNames.unique());
    }
  }

  public static Dataset transform(
      Dataset data, BatchTransform change, FileFormat format, Location scratch, int threads)
      throws IOException {
    Schema schema = change.schema(data.schema());
    return recode(
        data,
        new PartSpec(
            scratch,
            format,
            schema,
            data.sortedBy().stream().allMatch(name -> schema.indexOf(name) >= 0)
                ? data.sortedBy()
                : List.of()),
        change,
        threads);
  }

  private static Dataset recode(Dataset data, PartSpec spec, BatchTransform times, int threads)
      throws IOException {
    List<Part> parts =
        Tasks.run(
            data.files(),
            threads,
            file -> {
              try (BatchReader in = data.read(file);
                  PartWriter out = new PartWriter(spec, "." + file.flatName())) {
                for (Batch rows = in.next(); rows != null; rows = in.next()) {
                  out.append(Batch.of(spec.schema(), times.apply(rows)::column), 0, rows.size());
                  out.endOfBatch();
                }
                return out.finish();
              }
            });
    if (parts.stream().anyMatch(part -> !part.valuesLikeNull().isEmpty())) {
      throw new LadleException(
              data.directory() + " holds values that the new format would turn into NULL.")
          .as(Problem.VALUE_LIKE_NULL);
    }
    return PartAssembler.keepApart(spec, parts, PartNames.unique());
  }
}

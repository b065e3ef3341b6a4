package dev.ladle.merge;

import dev.ladle.partition.Assembler;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.Int96Zones;
import dev.ladle.partition.Part;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Recoder;
import dev.ladle.partition.Staging;
import dev.ladle.run.Engine;
import dev.ladle.run.Remedy;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.sort.KeyRange;
import dev.ladle.sort.KeyRanges;
import dev.ladle.sort.Sizing;
import dev.ladle.sort.Sorted;
import dev.ladle.sort.Sorter;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges datasets into a staging directory, and proves that every row was accounted for. */
public final class Merger {
  private final Engine engine;
  private final Sizing sizing;
  private final Reporter reporter;

  public Merger(Engine engine, Sizing sizing, Reporter reporter) {
    this.engine = engine;
    this.sizing = sizing;
    this.reporter = reporter;
  }

  /** Layers apply in order. The result has the format of the base, or else of the first layer. */
  public Merged merge(
      @Nullable Base base, List<Layer> layers, MergeRules rules, Staging staging, String textPrefix)
      throws IOException {
    return merge(base, layers, rules, formatOf(base, layers), staging, textPrefix);
  }

  static FileFormat formatOf(@Nullable Base base, List<Layer> layers) {
    List<Dataset> sides =
        Stream.concat(Stream.ofNullable(base).map(Base::data), layers.stream().map(Layer::data))
            .toList();
    FileFormat format = sides.get(0).format();
    Dataset firstWithTimes =
        sides.stream()
            .filter(side -> Int96Zones.appliesTo(side.schema()))
            .findFirst()
            .orElse(sides.get(0));
    return format.isParquet() && format.int96Zone() == null
        ? format.withInt96Zone(firstWithTimes.format().int96Zone())
        : format;
  }

  Merged merge(
      @Nullable Base base,
      List<Layer> layers,
      MergeRules rules,
      FileFormat format,
      Staging staging,
      String textPrefix)
      throws IOException {
    Shape shape = Shape.of(base, layers, rules, format, Instant.now());
    Sorter sorter = new Sorter(engine, staging.scratch("sort"), sizing, reporter);
    Sorter.Result oldSide =
        base == null
            ? new Sorter.Result(
                Sorted.empty(shape.ordering(layers.get(0).data(), Layer.Role.ROWS)), 0)
            : sorter.sort(base.data(), shape.ordering(base.data(), Layer.Role.ROWS));
    Sorted old = oldSide.sorted();
    List<Sorted> sortedLayers = new ArrayList<>();
    long read = 0;
    for (Layer layer : layers) {
      Dataset data =
          Recoder.changesTimes(layer.data(), format)
              ? Recoder.recode(
                  layer.data(),
                  format,
                  staging.scratch("times-" + sortedLayers.size()),
                  sizing.threads())
              : layer.data();
      Sorter.Result result = sorter.sort(data, shape.ordering(layer.data(), layer.role()));
      sortedLayers.add(result.sorted());
      read += layer.role().hasRows() ? result.read() : 0;
    }
    PartSpec spec =
        new PartSpec(staging.directory(), shape.format(), shape.schema(), shape.fileKey());
    List<MergeTask> tasks = new ArrayList<>();
    for (KeyRange range : KeyRanges.plan(old, sortedLayers, sizing)) {
      tasks.add(
          new MergeTask(
              shape,
              spec,
              ".merged-" + tasks.size(),
              range,
              old.within(range),
              sortedLayers.stream().map(layer -> layer.within(range)).toList()));
    }

    long stored = old.rows() + sortedLayers.stream().mapToLong(Sorted::rows).sum();
    List<MergeTask.Result> results;
    try (Reporter.Progress progress = reporter.progress("Merging", stored)) {
      results = engine.run(tasks, sizing.threads(), Engine.Attempt.only(progress, reporter));
    }
    List<Part> parts = results.stream().map(MergeTask.Result::part).toList();
    Part.warnOfValuesLikeNull(parts, reporter);
    Dataset data =
        Assembler.pack(spec, parts, PartNames.of(shape.format(), textPrefix), sizing.threads());
    checkAccounts(results, stored, data);
    long repeats = oldSide.read() - results.stream().mapToLong(MergeTask.Result::oldKeys).sum();
    if (repeats > 0) {
      reporter.warning(
          "Left out "
              + Words.count(repeats, "row")
              + " of the old side that shared a key with another."
              + Remedy.firstOffered(" If they should stay, add columns to --merge-key."));
    }
    Counts counts =
        results.stream().map(MergeTask.Result::counts).reduce(Counts.NONE, Counts::plus);
    return new Merged(
        data,
        new Counts(
            read,
            counts.inserted(),
            counts.updated(),
            read - counts.inserted() - counts.updated(),
            counts.deleted(),
            0),
        shape.describe());
  }

  private static void checkAccounts(List<MergeTask.Result> results, long stored, Dataset data) {
    long consumed = results.stream().mapToLong(MergeTask.Result::consumed).sum();
    long expected = results.stream().mapToLong(MergeTask.Result::expectedRows).sum();
    if (consumed != stored || data.rows() != expected) {
      throw new IllegalStateException(
          "the merge read "
              + consumed
              + " of "
              + stored
              + " rows and wrote "
              + data.rows()
              + " of "
              + expected);
    }
  }
}

package dev.ladle.merger.merge;

import dev.ladle.common.run.Engine;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.Workspace;
import dev.ladle.merger.sort.MergeSizing;
import dev.ladle.merger.sort.Ordering;
import dev.ladle.merger.sort.SortedInput;
import dev.ladle.merger.sort.Sorter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges datasets into a staging directory, and proves that every row was accounted for. */
public final class Merger {
  private final RunContext context;
  private final MergeSizing sizing;

  public Merger(RunContext context) {
    this(context, MergeSizing.of(context.memory()));
  }

  Merger(RunContext context, MergeSizing sizing) {
    this.context = context;
    this.sizing = sizing;
  }

  /** Layers apply in order. The result has the format of the base, or else of the first input. */
  public MergeResult merge(
      @Nullable MergeBase base,
      List<MergeInput> inputs,
      MergeSpec rules,
      Workspace staging,
      String textPrefix)
      throws IOException {
    return merge(base, inputs, rules, formatOf(base, inputs), staging, textPrefix);
  }

  public static FileFormat formatOf(@Nullable MergeBase base, List<MergeInput> inputs) {
    List<Dataset> sides =
        Stream.concat(
                Stream.ofNullable(base).map(MergeBase::data), inputs.stream().map(MergeInput::data))
            .toList();
    FileFormat format = sides.get(0).format();
    Dataset firstWithTimes =
        sides.stream()
            .filter(side -> Int96Zones.appliesTo(side.schema()))
            .findFirst()
            .orElse(sides.get(0));
    return format.int96Zone() == null
        ? format.withInt96Zone(firstWithTimes.format().int96Zone())
        : format;
  }

  public MergeResult merge(
      @Nullable MergeBase base,
      List<MergeInput> inputs,
      MergeSpec rules,
      FileFormat format,
      Workspace staging,
      String textPrefix)
      throws IOException {
    MergePlan plan = MergePlan.of(base, inputs, rules, format, rules.now());
    Sorter sorter = new Sorter(context, staging.scratch("sort"), sizing);

    List<SortedInput> sortedInputs = new ArrayList<>();
    long read = 0;
    for (MergeInput input : inputs) {
      Dataset data =
          FormatConverter.changesTimes(input.data(), format)
              ? FormatConverter.recode(
                  input.data(),
                  format,
                  staging.scratch("times-" + sortedInputs.size()),
                  sizing.threads())
              : input.data();
      Sorter.Result result = sorter.sort(data, plan.ordering(input.data(), input.role()));
      sortedInputs.add(result.sorted());
      read += input.role().hasRows() ? result.read() : 0;
    }
    Dataset divisible =
        base == null || !staging.sharesFiles()
            ? null
            : DividedBase.divisible(base.data(), plan).orElse(null);
    if (base == null || divisible == null) {
      Ordering ordering =
          plan.ordering(base == null ? inputs.get(0).data() : base.data(), MergeInput.Role.ROWS);
      return write(
          plan,
          base == null
              ? new Sorter.Result(SortedInput.empty(ordering), 0)
              : sorter.sort(base.data(), ordering),
          base == null ? null : base.data(),
          sortedInputs,
          read,
          staging.directory(),
          textPrefix);
    }
    DividedBase old =
        DividedBase.of(
            divisible,
            plan,
            List.copyOf(sortedInputs),
            staging.scratch("changed-" + UUID.randomUUID()),
            context);
    sortedInputs.add(
        sorter
            .sort(
                old.unchangedKeys(),
                plan.ordering(old.unchangedKeys(), MergeInput.Role.DELETE_KEYS))
            .sorted());
    MergeResult merged =
        write(
            plan.skipping(old.unchangedKeys().schema()),
            sorter.sort(old.rewritten(), plan.ordering(base.data(), MergeInput.Role.ROWS)),
            null,
            sortedInputs,
            read,
            staging.directory(),
            textPrefix);
    List<DataFile> files =
        Stream.concat(old.kept().stream(), merged.data().files().stream()).toList();
    return new MergeResult(
        new Dataset(
            staging.directory(), plan.format(), plan.schema(), files, plan.fileKey(), false),
        merged.counts(),
        merged.rules());
  }

  private MergeResult write(
      MergePlan plan,
      Sorter.Result oldSide,
      @Nullable Dataset oldFiles,
      List<SortedInput> sortedInputs,
      long read,
      Location directory,
      String textPrefix)
      throws IOException {
    SortedInput old = oldSide.sorted();
    PartSpec spec = new PartSpec(directory, plan.format(), plan.schema(), plan.fileKey());
    List<Engine.Task<MergeTask.Result>> tasks =
        new MergeTasks(plan, spec, sortedInputs, sizing).of(old, oldFiles);

    long stored = old.rows() + sortedInputs.stream().mapToLong(SortedInput::rows).sum();
    List<MergeTask.Result> results = context.run("Merging", stored, tasks, sizing.threads());
    List<Part> parts = results.stream().map(MergeTask.Result::part).toList();
    Part.warnOfValuesLikeNull(parts, context.reporter());
    Dataset data =
        PartAssembler.pack(spec, parts, PartNames.of(plan.format(), textPrefix), sizing.threads());
    checkAccounts(results, stored, data);
    long repeats = oldSide.read() - results.stream().mapToLong(MergeTask.Result::oldKeys).sum();
    if (repeats > 0) {
      context
          .reporter()
          .warning(
              Warning.KEY_NOT_UNIQUE,
              "Left out %s of the old side that shared a key with another. If they should stay, add"
                  + " columns to the key.",
              Words.count(repeats, "row"));
    }
    Counts counts =
        results.stream().map(MergeTask.Result::counts).reduce(Counts.NONE, Counts::plus);
    return new MergeResult(
        data,
        new Counts(
            read,
            counts.inserted(),
            counts.updated(),
            read - counts.inserted() - counts.updated(),
            counts.deleted(),
            0),
        plan.rules());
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

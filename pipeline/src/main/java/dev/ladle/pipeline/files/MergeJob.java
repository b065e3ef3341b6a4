package dev.ladle.pipeline.files;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.dataset.MergeResult;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.merger.csv.ColumnRenames;
import dev.ladle.merger.csv.CsvDialect;
import dev.ladle.merger.csv.CsvFile;
import dev.ladle.merger.merge.History;
import dev.ladle.merger.merge.MergeInput;
import dev.ladle.merger.merge.MergePreview;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.merger.merge.Merger;
import dev.ladle.tables.Partition;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.Transaction;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code merge} command: directories in, one partition out.
 *
 * @param csv if given, the new sides are CSV files
 * @param newFormat if given, an old side of another kind is converted to it
 * @param columnNames for columns of the new sides, the names that they have on the old side
 * @param zone of the INT96 values in files that name none
 */
public record MergeJob(
    List<Location> newData,
    @Nullable Location onto,
    ForeignText text,
    @Nullable CsvDialect csv,
    MergeSpec spec,
    @Nullable FileFormat newFormat,
    Map<String, String> columnNames,
    @Nullable String zone) {

  /** {@code check} may refuse the format and columns of the result, before any row is merged. */
  public Partition run(
      Location target, boolean replace, BiConsumer<FileFormat, Schema> check, RunContext context)
      throws IOException {
    Reporter reporter = context.reporter();
    Instant startedAt = context.clock().instant();
    List<Location> directories = Stream.concat(Stream.ofNullable(onto), newData.stream()).toList();
    for (Location directory : directories) {
      checkApart(directory, target);
    }
    if (target.exists() && !target.isDirectory()) {
      throw new LadleException("--target-dir " + target + " is a file. Name a directory.");
    }
    try (Staging staging = Staging.beginBesideOthers(target, reporter)) {
      staging.checkFree(replace);
      MergeBase base = onto == null ? null : openBase(onto);
      List<MergeInput> inputs = openInputs(base, staging, context);
      checkRulesMatch(inputs);
      FileFormat kept = Merger.formatOf(base, inputs);
      FileFormat format = newFormat == null || newFormat.isSameKind(kept) ? kept : newFormat;
      inputs.forEach(input -> warnOfOtherZone(input.data(), format, reporter));
      if (format.storesTypes()) {
        if (base != null) {
          base = base.withData(withTimesOf(format, base.data(), staging, context));
        }
        for (int i = 0; i < inputs.size(); i++) {
          inputs.set(
              i,
              new MergeInput(
                  withTimesOf(format, inputs.get(i).data(), staging, context),
                  inputs.get(i).role()));
        }
      }
      check.accept(format, MergePreview.columns(base, inputs, spec, format));
      Manifest old =
          target.equals(onto) ? staging.previous().map(Partition::manifest).orElse(null) : null;
      boolean correctsSnapshot = old != null && old.provenance().day() != null;
      MergeResult merged =
          new Merger(context)
              .merge(
                  base,
                  inputs,
                  (correctsSnapshot ? spec.continuingDay() : spec).at(startedAt),
                  format,
                  staging,
                  PartNames.MERGED_TEXT);
      if (merged.counts().read() == 0
          && merged.counts().deleted() > 0
          && spec.rules().whenMissing() != WhenMissing.KEEP) {
        reporter.warning(
            Warning.NO_ROWS,
            "The new side has no rows, so --when-missing applied to every row of the old side.");
      }
      Provenance made =
          Provenance.of("merge", startedAt, context.clock(), directories)
              .withMerging(merged.rules());
      if (target.equals(onto)) {
        staging.keepJobCommitLog();
      }
      return new Transaction(staging)
          .commit(
              merged.data(),
              merged.counts(),
              old == null ? made : keepingPlace(made, old.provenance()),
              old == null ? null : old.columnIds());
    }
  }

  /** Turns instants into wall clocks, for a format that holds no others. */
  private Dataset withTimesOf(
      FileFormat format, Dataset data, PendingWrite staging, RunContext context)
      throws IOException {
    Schema stored =
        new Schema(
            data.schema().columns().stream()
                .map(column -> new Column(column.name(), format.storedType(column.type())))
                .toList());
    if (stored.equals(data.schema())) {
      return data;
    }
    Optional<String> known = Optional.ofNullable(zone);
    if (known.isEmpty() && !data.foreign()) {
      known =
          Tables.partitionAt(data.directory())
              .map(found -> found.provenance().source())
              .map(Provenance.Source::timeZone);
    }
    Optional<String> found = known;
    return FormatConverter.retime(
        data,
        new FileLayout(format, stored),
        () ->
            found.orElseThrow(
                () ->
                    new LadleException(
                        "%s holds instants, and %s holds wall clocks. Say in which zone with"
                            + " --time-zone.",
                        data.directory(), format.name())),
        staging.scratch("times-" + UUID.randomUUID()),
        context.threads());
  }

  private MergeBase openBase(Location location) throws IOException {
    MergeBase base = Tables.base(location, "--onto", describing(true));
    return base.withData(base.data().assumingZone(zone));
  }

  private List<MergeInput> openInputs(
      @Nullable MergeBase base, PendingWrite staging, RunContext context) throws IOException {
    Reporter reporter = context.reporter();
    ColumnRenames renames = new ColumnRenames(columnNames);
    List<Dataset> opened = new ArrayList<>(Stream.ofNullable(base).map(MergeBase::data).toList());
    List<MergeInput> inputs = new ArrayList<>();
    for (Location location : newData) {
      Location scratch = staging.scratch("new-" + inputs.size());
      if (csv == null) {
        Dataset data = Tables.data(location, "--new-data", describing(false)).assumingZone(zone);
        opened.add(data);
        Schema renamed = renames.apply(data.schema());
        inputs.add(
            new MergeInput(
                renamed.equals(data.schema())
                    ? data
                    : FormatConverter.rename(data, renamed, scratch, context.threads()),
                MergeInput.Role.ROWS));
      } else if (base == null) {
        throw new UsageException(
            "--csv matches a file's header to the columns of --onto. Give --onto.");
      } else {
        inputs.add(
            new MergeInput(
                new CsvFile(location, csv, renames, reporter)
                    .convert(
                        new CsvFile.Target(
                            FileLayout.of(base.data()), spec.key(), "--new-data", List.of(), false),
                        scratch),
                MergeInput.Role.CORRECTIONS));
      }
    }
    renames.checkUsed(base == null ? null : base.data().schema());
    text.warnIfUnused(opened, reporter);
    if (zone != null
        && opened.stream().noneMatch(data -> zone.equals(data.format().int96Zone()))
        && newFormat == null
        && opened.stream().allMatch(data -> data.format().isSameKind(opened.get(0).format()))) {
      reporter.warning(
          Warning.IGNORED_OPTION,
          "--time-zone was not used: no input has INT96 times whose zone is unknown.");
    }
    return inputs;
  }

  private void checkRulesMatch(List<MergeInput> inputs) {
    List<Schema> sides = inputs.stream().map(input -> input.data().schema()).toList();
    List<String> unmatched = MergeSpec.unmatchedColumns(spec.rules().columnRules(), sides);
    if (!unmatched.isEmpty()) {
      throw new LadleException(
          "--rule names %s, but the new side's columns are %s. If it has another name there, add"
              + " --map-column THAT_NAME=%s; otherwise correct the rule, or leave it out.",
          unmatched.get(0), String.join(", ", sides.get(0).names()), unmatched.get(0));
    }
  }

  /** A snapshot that is corrected in place must still be one that {@code sync} can go on from. */
  private static Provenance keepingPlace(Provenance made, Provenance old) {
    MergeRules was = old.rules();
    MergeRules rules =
        old.day() == null
            ? made.rules()
            : made.rules().withRowRules(was.columnRules(), was.whenMissing(), was.deleteWhen());
    return made.withRead(old.source(), old.window()).withDay(old.day()).withMerging(rules);
  }

  /**
   * This only warns, because a TIMESTAMP is the same instant in both, and one zone has many names.
   */
  private static void warnOfOtherZone(Dataset incoming, FileFormat result, Reporter reporter) {
    String zone = incoming.format().int96Zone();
    if (zone != null
        && result.int96Zone() != null
        && !zone.equals(result.int96Zone())
        && !Int96Zones.differ(zone, result.int96Zone())) {
      reporter.warning(
          Warning.ZONES_DIFFER,
          "The times in %s were stored for the zone %s, and the result's are for %s. If those"
              + " differ, each DATETIME shifts: import both sides with the same --time-zone.",
          incoming.directory(),
          zone,
          result.int96Zone());
    }
  }

  private static void checkApart(Location input, Location target) {
    if (input.toString().startsWith(target + "/") || target.toString().startsWith(input + "/")) {
      throw new UsageException(
          "--target-dir %s and the input %s lie one inside the other. Choose a target elsewhere.",
          target, input);
    }
  }

  /** One --schema serves both sides, though with history only the old one has versions. */
  private ForeignText describing(boolean oldSide) {
    Schema schema = text.schema();
    if (schema == null || spec.rules().history() == null) {
      return text;
    }
    List<Column> columns = new ArrayList<>(schema.columns());
    for (String name : List.of(History.VALID_FROM, History.VALID_TO)) {
      if (!oldSide) {
        columns.removeIf(column -> column.name().equalsIgnoreCase(name));
      } else if (schema.indexOf(name) < 0) {
        columns.add(new Column(name, ColumnType.of(ColumnType.Kind.DATE)));
      }
    }
    return new ForeignText(new Schema(columns), text.layout(), text.sqoopZone());
  }
}

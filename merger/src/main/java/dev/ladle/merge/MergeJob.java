package dev.ladle.merge;

import dev.ladle.csv.ColumnRenames;
import dev.ladle.csv.CsvDialect;
import dev.ladle.csv.CsvFile;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Datasets;
import dev.ladle.partition.FileFormat;
import dev.ladle.partition.ForeignText;
import dev.ladle.partition.Int96Zones;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartNames;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Recoder;
import dev.ladle.partition.Staging;
import dev.ladle.rows.Column;
import dev.ladle.rows.ColumnType;
import dev.ladle.rows.Schema;
import dev.ladle.run.Engine;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.sort.Sizing;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code merge} command: directories in, one partition out.
 *
 * @param csv if given, the new sides are CSV files
 * @param asParquet whether text is to become Parquet
 * @param columnNames for columns of the new sides, the names that they have on the old side
 * @param zone of the INT96 values in files that name none
 */
public record MergeJob(
    List<Location> newData,
    @Nullable Location onto,
    ForeignText text,
    @Nullable CsvDialect csv,
    MergeRules rules,
    boolean asParquet,
    Map<String, String> columnNames,
    @Nullable String zone) {

  /** {@code check} may refuse the format and columns of the result, before any row is merged. */
  public Published run(
      Location target,
      boolean replace,
      BiConsumer<FileFormat, Schema> check,
      Engine engine,
      Reporter reporter)
      throws IOException {
    Instant startedAt = Instant.now();
    List<Location> inputs = Stream.concat(Stream.ofNullable(onto), newData.stream()).toList();
    for (Location input : inputs) {
      checkApart(input, target);
    }
    if (target.status().filter(entry -> !entry.directory()).isPresent()) {
      throw new LadleException("--target-dir " + target + " is a file. Name a directory.");
    }
    try (Staging staging = Staging.beginBesideOthers(target, reporter)) {
      staging.checkFree(replace);
      Base base = onto == null ? null : openBase(onto);
      List<Layer> layers = openLayers(base, staging, reporter);
      checkRulesMatch(layers);
      FileFormat kept = Merger.formatOf(base, layers);
      FileFormat format = asParquet && !kept.isParquet() ? FileFormat.PARQUET : kept;
      layers.forEach(layer -> warnOfOtherZone(layer.data(), format, reporter));
      check.accept(format, Shape.of(base, layers, rules, format, startedAt).schema());
      Merged merged =
          new Merger(engine, Sizing.withThreads(engine.slots()), reporter)
              .merge(
                  base,
                  layers,
                  correctsSnapshot(target) ? rules.continuingDay() : rules,
                  format,
                  staging,
                  PartNames.MERGED_TEXT);
      if (merged.counts().read() == 0
          && merged.counts().deleted() > 0
          && rules.presence().whenMissing() != MergeRules.WhenMissing.KEEP) {
        reporter.warning(
            "The new side has no rows, so --when-missing applied to every row of the old side.");
      }
      Manifest manifest = merged.manifest(Provenance.ofFiles("merge", startedAt, inputs));
      if (!target.equals(onto)) {
        return staging.publish(manifest);
      }
      staging.keepJobReceipts();
      return staging.publish(keepingPlace(merged, manifest.provenance(), target));
    }
  }

  private Base openBase(Location location) throws IOException {
    Base base = Base.open(location, "--onto", describing(true));
    return new Base(base.data().assumingZone(zone), base.merging());
  }

  private List<Layer> openLayers(@Nullable Base base, Staging staging, Reporter reporter)
      throws IOException {
    ColumnRenames renames = new ColumnRenames(columnNames);
    List<Dataset> opened = new ArrayList<>(Stream.ofNullable(base).map(Base::data).toList());
    List<Layer> layers = new ArrayList<>();
    for (Location location : newData) {
      Location scratch = staging.scratch("new-" + layers.size());
      if (csv == null) {
        Dataset data = Datasets.open(location, "--new-data", describing(false)).assumingZone(zone);
        opened.add(data);
        Schema renamed = renames.apply(data.schema());
        layers.add(
            new Layer(
                renamed.equals(data.schema())
                    ? data
                    : Recoder.rename(data, renamed, scratch, Sizing.ofThisMachine().threads()),
                Layer.Role.ROWS));
      } else if (base == null) {
        throw new UsageException(
            "--csv matches a file's header to the columns of --onto. Give --onto.");
      } else {
        layers.add(
            new Layer(
                new CsvFile(location, csv, renames, reporter)
                    .convert(base.data(), rules.key(), scratch),
                Layer.Role.CORRECTIONS));
      }
    }
    renames.checkUsed(base == null ? null : base.data().schema());
    text.warnIfUnused(opened, reporter);
    if (zone != null && opened.stream().noneMatch(data -> zone.equals(data.format().int96Zone()))) {
      reporter.warning("--time-zone was not used: no input has INT96 times whose zone is unknown.");
    }
    return layers;
  }

  private void checkRulesMatch(List<Layer> layers) {
    List<Schema> sides = layers.stream().map(layer -> layer.data().schema()).toList();
    List<String> unmatched = MergeRules.unmatchedColumns(rules.columnRules(), sides);
    if (!unmatched.isEmpty()) {
      throw new LadleException(
          "--rule names "
              + unmatched.get(0)
              + ", but the new side's columns are "
              + String.join(", ", sides.get(0).names())
              + ". If it has another name there, add --map-column THAT_NAME="
              + unmatched.get(0)
              + "; otherwise correct the rule, or leave it out.");
    }
  }

  /** Whether this corrects, in place, a day that {@code sync} made. */
  private boolean correctsSnapshot(Location target) throws IOException {
    return target.equals(onto)
        && Manifest.read(target).map(old -> old.provenance().day()).isPresent();
  }

  /** A snapshot that is corrected in place must still be one that {@code sync} can go on from. */
  private static Manifest keepingPlace(Merged merged, Provenance made, Location target)
      throws IOException {
    Provenance old = Manifest.read(target).map(Manifest::provenance).orElse(made);
    Provenance.Merging merging =
        old.day() == null ? merged.merging() : merged.merging().withPolicyOf(old.mergingOrPlain());
    return Manifest.of(
        merged.data(),
        merged.counts(),
        made.withRead(old.source(), old.window()).withDay(old.day()).withMerging(merging));
  }

  /** Only a warning: a TIMESTAMP is the same instant in both, and one zone has many names. */
  private static void warnOfOtherZone(Dataset fresh, FileFormat result, Reporter reporter) {
    String zone = fresh.format().int96Zone();
    if (zone != null
        && result.int96Zone() != null
        && !zone.equals(result.int96Zone())
        && !Int96Zones.differ(zone, result.int96Zone())) {
      reporter.warning(
          "The times in "
              + fresh.directory()
              + " were stored for the zone "
              + zone
              + ", and the result's are for "
              + result.int96Zone()
              + ". If those differ, each DATETIME shifts: import both sides with the same"
              + " --time-zone.");
    }
  }

  private static void checkApart(Location input, Location target) {
    if (input.toString().startsWith(target + "/") || target.toString().startsWith(input + "/")) {
      throw new UsageException(
          "--target-dir "
              + target
              + " and the input "
              + input
              + " lie one inside the other. Choose a target elsewhere.");
    }
  }

  /** One --schema serves both sides, though with history only the old one has versions. */
  private ForeignText describing(boolean oldSide) {
    Schema schema = text.schema();
    if (schema == null || rules.tracking().history() == null) {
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

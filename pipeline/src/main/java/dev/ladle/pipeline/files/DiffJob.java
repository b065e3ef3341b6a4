package dev.ladle.pipeline.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.Projection;
import dev.ladle.common.rows.Renamer;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.TemporaryFiles;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.Int96Zones;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.FormatConverter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.diff.DiffCsv;
import dev.ladle.merger.diff.DiffSummary;
import dev.ladle.merger.diff.RowDiff;
import dev.ladle.tables.Partition;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code diff} command.
 *
 * @param key empty for that of a side's manifest, or else none
 * @param excluded names and patterns of the columns to leave out
 * @param zone that of wall clocks, where the other side has instants
 * @param output where all differences go, if anywhere
 */
public record DiffJob(
    Location old,
    Location now,
    ForeignText text,
    List<String> key,
    List<String> excluded,
    @Nullable String zone,
    @Nullable Location output) {
  /** What was found. The last two name the columns that only one side has. */
  public record Report(
      List<String> key,
      long oldRows,
      long newRows,
      DiffSummary rows,
      List<String> onlyOld,
      List<String> onlyNew) {
    public boolean differs() {
      return rows.total() > 0 || !onlyOld.isEmpty() || !onlyNew.isEmpty();
    }
  }

  public Report run(RunContext context) throws IOException {
    if (output != null && output.exists()) {
      throw new LadleException(
          "--output %s already exists. Remove it, or name another file.", output);
    }
    List<Partition> described = new ArrayList<>();
    for (Location side : List.of(now, old)) {
      Tables.partitionAt(side).ifPresent(described::add);
    }
    ForeignText foreign = describe(described).withNestedAsText();
    Dataset before = Tables.data(old, "OLD", foreign).assumingZone(zone);
    Dataset after = Tables.data(now, "NEW", foreign).assumingZone(zone);
    text.warnIfUnused(List.of(before, after), context.reporter());
    Location scratch = TemporaryFiles.directory("ladle-diff-");
    try {
      Dataset first =
          withTimesOf(
              after,
              underNewNames(before, described, scratch.child("names"), context),
              described,
              scratch.child("old"),
              context);
      return compare(
          first,
          withTimesOf(first, after, described, scratch.child("new"), context),
          described,
          scratch,
          context);
    } finally {
      scratch.delete();
    }
  }

  /** Between two periods of one table, a renamed column is still the same one. */
  private static Dataset underNewNames(
      Dataset before, List<Partition> described, Location scratch, RunContext context)
      throws IOException {
    boolean oneTable =
        described.size() == 2
            && described.stream().allMatch(side -> side.provenance().day() != null)
            && tableOf(described.get(0)).equals(tableOf(described.get(1)));
    Map<String, String> names =
        oneTable ? described.get(1).manifest().namesIn(described.get(0).manifest()) : Map.of();
    if (names.isEmpty()) {
      return before;
    }
    scratch.makeDirectories();
    return FormatConverter.transform(
        before,
        new Renamer(names),
        Formats.DEFAULT.withInt96Zone(before.format().int96Zone()),
        scratch,
        context.threads());
  }

  private static String tableOf(Partition period) {
    return period.location().toString().replaceFirst("(@[^/]*|(/[^/=]*=[^/]*)+)$", "");
  }

  /** Another tool's files have the columns of Ladle's side, unless the user describes them. */
  private ForeignText describe(List<Partition> described) {
    if (text.schema() != null || described.isEmpty()) {
      return text;
    }
    Manifest own = described.get(0).manifest();
    Schema columns = own.layout().without(own.provenance().rules().addedColumns()).schema();
    return new ForeignText(
        new Schema(
            columns.columns().stream()
                .map(column -> new Column(column.name(), Formats.TEXT.storedType(column.type())))
                .toList()),
        text.layout(),
        zoneOf(described).orElse(null));
  }

  private Optional<String> zoneOf(List<Partition> described) {
    return Stream.concat(
            Stream.ofNullable(zone),
            described.stream()
                .map(side -> side.provenance().source())
                .filter(Objects::nonNull)
                .map(Provenance.Source::timeZone))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** Turns the data's instants into wall clocks where the other side has those. */
  private Dataset withTimesOf(
      Dataset other, Dataset data, List<Partition> described, Location scratch, RunContext context)
      throws IOException {
    scratch.makeDirectories();
    if (FormatConverter.changesTimes(data, other.format())
        && Int96Zones.appliesTo(other.schema())) {
      return FormatConverter.recode(data, other.format(), scratch, context.threads());
    }
    Schema wallClocks =
        new Schema(
            other.schema().columns().stream()
                .filter(column -> !column.type().isInstant())
                .toList());
    return FormatConverter.retime(
        data,
        new FileLayout(data.format(), wallClocks),
        () ->
            zoneOf(described)
                .orElseThrow(
                    () ->
                        new LadleException(
                            "%s holds instants, and the other side wall clocks. Say in which zone"
                                + " with --time-zone.",
                            data.directory())),
        scratch,
        context.threads());
  }

  private Report compare(
      Dataset before,
      Dataset after,
      List<Partition> described,
      Location scratch,
      RunContext context)
      throws IOException {
    Schema shared = Projection.union(only(before, after, true), only(after, before, true), "NEW");
    if (shared.size() == 0) {
      throw new LadleException(
          "The two sides have no column in common. Check them, --schema and --exclude-columns.");
    }
    List<String> names =
        !key.isEmpty()
            ? key
            : described.stream()
                .map(DiffJob::keyOf)
                .filter(
                    own ->
                        !own.isEmpty() && own.stream().allMatch(name -> shared.indexOf(name) >= 0))
                .findFirst()
                .orElse(List.of());
    names.forEach(name -> shared.require(name, "--merge-key"));
    RowDiff diff = new RowDiff(shared, names, context, scratch.child("sort"));
    FileFormat format = after.format().int96Zone() != null ? after.format() : before.format();
    DiffSummary summary = new DiffSummary(diff, format);
    RowDiff.Result<?> result;
    if (output == null) {
      RowDiff.Result<DiffSummary> ranges =
          diff.run(before, after, () -> new DiffSummary(diff, format), true);
      ranges.listeners().forEach(summary::plus);
      result = ranges;
    } else {
      try (java.io.Writer out = new OutputStreamWriter(output.create(), UTF_8)) {
        DiffCsv csv = new DiffCsv(diff, format, out, summary);
        csv.header();
        result = diff.run(before, after, csv);
      } catch (IOException | RuntimeException e) {
        output.delete();
        throw e;
      }
    }
    return new Report(
        names,
        result.oldRows(),
        result.newRows(),
        summary,
        only(before, after, false).names(),
        only(after, before, false).names());
  }

  private static List<String> keyOf(Partition side) {
    Provenance.Source source = side.provenance().source();
    return !side.manifest().sortedBy().isEmpty() || source == null
        ? side.manifest().sortedBy()
        : source.key();
  }

  private Schema only(Dataset data, Dataset other, boolean shared) {
    return new Schema(
        data.schema().columns().stream()
            .filter(
                column ->
                    (other.schema().indexOf(column.name()) >= 0) == shared
                        && excluded.stream()
                            .noneMatch(pattern -> Glob.matches(pattern, column.name())))
            .toList());
  }
}

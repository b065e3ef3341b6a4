package dev.ladle.imports;

import dev.ladle.extract.Checkpoints;
import dev.ladle.extract.Extracted;
import dev.ladle.extract.Extractor;
import dev.ladle.extract.KeyCollisions;
import dev.ladle.extract.Planner;
import dev.ladle.extract.ReadPlan;
import dev.ladle.extract.Selection;
import dev.ladle.mapping.ValueStyle;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.PartSpec;
import dev.ladle.partition.Provenance;
import dev.ladle.partition.Published;
import dev.ladle.partition.Staging;
import dev.ladle.run.Engine;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs imports. Whatever can be refused is refused before a directory is made. */
public record Importer(Database database, Engine engine, Reporter reporter) {
  /** A read that is planned. */
  private record Reading(
      ImportRequest request, Selection selection, Rows rows, ReadPlan plan, Extractor extractor) {}

  public Imported run(
      ImportRequest request, Destination destination, IfExists ifExists, Bookmark bookmark)
      throws IOException {
    Instant startedAt = Instant.now();
    Selection source = request.source().select(database);
    Rows rows =
        destination.shape(
            database, source.relation(), request.source().columns(), request.encoding());
    ifExists.key().forEach(name -> rows.schema().require(name, "--merge-key"));
    List<SourceColumn> splitBy = request.splitting().columns(source.relation(), reporter);
    Slice.Bounds bounds =
        request.slice().bounds(database, source, rows.mapping().style().zone(), reporter);
    if (bounds.isNothingNew()) {
      settle(destination, rows, startedAt);
      return new Imported(null, Imported.Outcome.APPENDED, bounds.nextLastValue());
    }
    Reading reading = plan(request, source.and(bounds.condition()), rows, splitBy);
    Location target = destination.prepare();
    try (Staging staging = Staging.beginBesideOthers(target, reporter)) {
      Appending.recover(staging);
      IfExists rule = destination.discards(target) ? IfExists.REPLACE : ifExists;
      if (rule.equals(IfExists.REFUSE) && bounds.nextLastValue() != null && target.exists()) {
        throw new LadleException(
            target
                + " already exists. Say what becomes of its rows with --merge-key, --append or"
                + " --delete-target-dir.");
      }
      Landing landing = Landing.choose(staging, rule, rows, engine, reporter);
      String jobRun = bookmark.begin(target);

      PartSpec spec = rows.spec(landing.directory(), source.relation());
      Extracted read = read(reading, spec);
      KeyCollisions.check(
          database, source, source.relation().require(rule.key(), "--merge-key"), read.losses());
      Provenance provenance =
          Provenance.ofFiles("import", startedAt, List.of())
              .withRead(
                  describe(reading),
                  new Provenance.Window(
                      bounds.from(),
                      bounds.to(),
                      null,
                      null,
                      read.consistency(),
                      bounds.nextLastValue(),
                      jobRun));

      Published written = landing.publish(spec, read, provenance);
      destination.announce(
          landing instanceof Appending
              ? Contents.of(target).published(written.manifest())
              : written);
      return new Imported(written, landing.outcome(), bounds.nextLastValue());
    }
  }

  /** With nothing to add, there may still be the last steps of a run that crashed. */
  private void settle(Destination destination, Rows rows, Instant startedAt) throws IOException {
    Location target = destination.prepare();
    if (target.exists()) {
      try (Staging staging = Staging.beginBesideOthers(target, reporter)) {
        Appending.recover(staging);
        Contents contents = Contents.of(target);
        if (!contents.isEmpty()) {
          destination.announce(
              contents.published(
                  Manifest.of(
                      new Dataset(
                          target, rows.format(), rows.schema(), List.of(), List.of(), false),
                      Counts.NONE,
                      Provenance.ofFiles("import", startedAt, List.of()))));
        }
      }
    }
  }

  private Reading plan(
      ImportRequest request, Selection slice, Rows rows, List<SourceColumn> splitBy)
      throws IOException {
    Splitting splitting = request.splitting();
    Selection selection = splitting.bounded(database, slice, splitBy, reporter);
    if (splitBy.isEmpty() && splitting.read().readers() > 1) {
      reporter.notice(
          selection.relation().name() + " has no key to split by, so one connection reads it.");
    }
    Extractor extractor = new Extractor(database, splitting.read(), engine, reporter);
    ReadPlan plan =
        extractor.plan(
            selection,
            rows.mapping(),
            splitBy,
            rows.format().isParquet() ? Planner.FileCount.BY_BYTES : Planner.FileCount.BY_READER);
    // Without InnoDB's snapshots, a consistent read has to stay one statement.
    if (splitting.limit() > 0
        && (!splitting.read().consistent() || selection.relation().isInnoDb())) {
      plan =
          new ReadPlan(
              splitting.limitedTasks(database, selection, rows.mapping(), splitBy.get(0)),
              plan.rows());
    }
    return new Reading(request, selection, rows, plan, extractor);
  }

  private Extracted read(Reading reading, PartSpec spec) throws IOException {
    Extracted read =
        reading.extractor.read(
            reading.selection.relation(),
            reading.plan,
            reading.rows.mapping(),
            spec,
            ".read-",
            Checkpoints.NONE);
    read.warn(reporter);
    if (reading.request.validate()) {
      long counted = reading.selection.count(database);
      if (counted != read.rows()) {
        throw new LadleException(
            "Validation failed: MySQL counts "
                + Words.count(counted, "row")
                + ", but "
                + Words.number(read.rows())
                + " were read, so nothing was published. Run again when those rows are not"
                + " changing.");
      }
      reporter.notice("Validated: MySQL counts " + Words.count(counted, "row") + " too.");
    }
    return read;
  }

  /** A query is left out, since its text is no table's name. */
  private static Provenance.@Nullable Source describe(Reading reading) {
    if (!(reading.request.source() instanceof ImportSource.Table table)) {
      return null;
    }
    Relation relation = reading.selection.relation();
    ValueStyle style = reading.rows.mapping().style();
    Map<String, String> types = new LinkedHashMap<>();
    relation
        .require(reading.rows.schema().names(), "--columns")
        .forEach(column -> types.put(column.name(), column.type().declared()));
    return new Provenance.Source(
        relation.database(),
        relation.name(),
        table.filter(),
        table.columns(),
        types,
        List.of(),
        List.of(),
        null,
        style.zone().name(),
        style.timestamps().name().toLowerCase(Locale.ROOT),
        null,
        null);
  }
}

package dev.ladle.pipeline.imports;

import dev.ladle.common.dataset.Counts;
import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.PartSpec;
import dev.ladle.common.manifest.Manifest;
import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.rows.BatchTransform;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.Partition;
import dev.ladle.common.table.directory.AppendingWrite;
import dev.ladle.common.table.directory.Staging;
import dev.ladle.extractor.read.Checkpoints;
import dev.ladle.extractor.read.Extractor;
import dev.ladle.extractor.read.ReadOutput;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs imports. Whatever can be refused is refused before a directory is made. */
public record Importer(SourceDatabase database, RunContext context) {
  /** A read that is planned. */
  private record Reading(
      ImportRequest request,
      Selection selection,
      ImportLayout rows,
      ReadPlan plan,
      Extractor extractor) {}

  public ImportResult run(
      ImportRequest request, ImportTarget destination, IfExists ifExists, JobRunMarker marker)
      throws IOException {
    Instant startedAt = Instant.now();
    Reporter reporter = context.reporter();
    Selection source = request.source().select(database);
    ImportLayout rows =
        destination.layout(
            database, source.relation(), request.source().columns(), request.encoding());
    ifExists.key().forEach(name -> rows.schema().require(name, "--merge-key"));
    List<SourceColumn> splitBy = request.splitting().columns(source.relation(), reporter);
    Slice.Bounds bounds =
        request.slice().bounds(database, source, rows.mapping().style().zone(), reporter);
    if (bounds.isNothingNew()) {
      settle(destination, rows, startedAt);
      return new ImportResult(null, ImportResult.Outcome.APPENDED, bounds.nextLastValue());
    }
    Reading reading = plan(request, source.and(bounds.condition()), rows, splitBy);
    Location target = destination.prepare();
    try (Staging staging = Staging.beginBesideOthers(target, reporter)) {
      AppendingWrite.recover(staging);
      IfExists rule = destination.discards(target) ? IfExists.REPLACE : ifExists;
      if (rule.equals(IfExists.REFUSE) && bounds.nextLastValue() != null && target.exists()) {
        throw new LadleException(
            target
                + " already exists. Say what becomes of its rows with --merge-key, --append or"
                + " --delete-target-dir.");
      }
      ImportWrite write = ImportWrite.choose(staging, rule, rows, reporter);
      String jobRun = marker.begin(target);

      PartSpec spec = rows.spec(write.directory(), source.relation());
      ReadResult read = read(reading, spec);
      database.checkKeyCollisions(
          source, source.relation().require(rule.key(), "--merge-key"), read.losses());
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

      Partition written = write.commit(spec, read, provenance, context);
      destination.announce(
          write.outcome() == ImportResult.Outcome.APPENDED
              ? ExistingData.of(target).published(written.manifest())
              : written);
      return new ImportResult(written, write.outcome(), bounds.nextLastValue());
    }
  }

  /** Finishes the last steps of a run that crashed, when there are no rows to add. */
  private void settle(ImportTarget destination, ImportLayout rows, Instant startedAt)
      throws IOException {
    Location target = destination.prepare();
    if (target.exists()) {
      try (Staging staging = Staging.beginBesideOthers(target, context.reporter())) {
        AppendingWrite.recover(staging);
        ExistingData contents = ExistingData.of(target);
        if (!contents.isEmpty()) {
          destination.announce(
              contents.published(
                  Manifest.of(
                      Dataset.empty(target, rows.format(), rows.schema()),
                      Counts.NONE,
                      Provenance.ofFiles("import", startedAt, List.of()))));
        }
      }
    }
  }

  private Reading plan(
      ImportRequest request, Selection slice, ImportLayout rows, List<SourceColumn> splitBy)
      throws IOException {
    Reporter reporter = context.reporter();
    Splitting splitting = request.splitting();
    Selection selection = splitting.bounded(database, slice, splitBy, reporter);
    if (splitBy.isEmpty() && splitting.read().readers() > 1) {
      reporter.notice(
          selection.relation().name() + " has no key to split by, so one connection reads it.");
    }
    Extractor extractor = new Extractor(database, splitting.read(), context);
    ReadPlan plan =
        extractor.plan(
            selection,
            rows.mapping(),
            splitBy,
            rows.format().usesSqoopFileNames()
                ? ReadPlan.FileCount.BY_READER
                : ReadPlan.FileCount.BY_BYTES);
    // Without transactions, a consistent read has to stay one statement.
    if (splitting.limit() > 0
        && (!splitting.read().consistent() || selection.relation().isTransactional())) {
      int readers = splitting.read().readers();
      List<Sql> splits =
          database
              .splitter(readers, 0)
              .evenSplits(selection, rows.mapping(), splitBy.get(0), splitting.limit());
      plan = new ReadPlan(ReadPlan.share(splits, readers), plan.rows());
    }
    return new Reading(request, selection, rows, plan, extractor);
  }

  private ReadResult read(Reading reading, PartSpec spec) throws IOException {
    Reporter reporter = context.reporter();
    RowMapping mapping = reading.rows.mapping();
    BatchTransform cleaning =
        reading.request.encoding().withFormat(spec.format()).transform(mapping);
    ReadResult read =
        reading.extractor.read(
            reading.selection.relation(),
            reading.plan,
            new ReadOutput(mapping, cleaning, spec, ".read-"),
            Checkpoints.NONE);
    read.warn(reporter);
    if (reading.request.validate()) {
      long counted = database.metadata().count(reading.selection);
      if (counted != read.rows()) {
        throw new LadleException(
            "Validation failed: MySQL counts %s, but %s were read, so nothing was published. Run"
                + " again when those rows are not changing.",
            Words.count(counted, "row"), Words.number(read.rows()));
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

package dev.ladle.pipeline.imports;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.read.Checkpoints;
import dev.ladle.extractor.read.Extractor;
import dev.ladle.extractor.read.ReadOutput;
import dev.ladle.extractor.read.ReadResult;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartNames;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.DeclaredZone;
import dev.ladle.tables.Partition;
import dev.ladle.tables.directory.AppendingWrite;
import dev.ladle.tables.directory.Staging;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs imports. Whatever can be refused is refused before a directory is made. */
public record Importer(SourceDatabase database, RunContext context) {
  /**
   * A read that is planned.
   *
   * @param source all the rows of the table or query, of which {@code selection} is read
   */
  private record Reading(
      ImportRequest request,
      Selection source,
      Selection selection,
      Slice.Bounds bounds,
      ImportLayout rows,
      ReadPlan plan,
      Instant startedAt) {}

  /** Checks all that {@link #run} would before it reads a row, and writes nothing. */
  public ImportPreview preview(ImportRequest request, ImportTarget destination, IfExists ifExists)
      throws IOException {
    Reading reading = plan(request, destination, ifExists);
    Location target = destination.preview().orElse(null);
    IfExists rule = target == null ? ifExists : rule(reading, destination, ifExists, target);
    boolean checked =
        target != null && reading.rows.dynamic().isEmpty() && !reading.bounds.isNothingNew();
    if (target != null) {
      Storage.checkWritable(target);
    }
    return new ImportPreview(
        target,
        checked
            ? ImportWrite.preview(requireNonNull(target), rule, reading.rows, context.reporter())
            : ImportResult.Outcome.IMPORTED,
        checked
            && rule.equals(IfExists.REPLACE)
            && !ExistingData.of(requireNonNull(target)).isEmpty(),
        new FileLayout(reading.rows.format(), reading.rows.schema()),
        reading.plan.rows(),
        reading.plan.statements(),
        destination.catalogChanges(),
        SqoopDifferences.of(reading.rows, !destination.catalogChanges().isEmpty(), rule));
  }

  public ImportResult run(
      ImportRequest request, ImportTarget destination, IfExists ifExists, JobRunMarker marker)
      throws IOException {
    Reading reading = plan(request, destination, ifExists);
    ImportLayout rows = reading.rows;
    String next = reading.bounds.nextLastValue();
    if (!rows.dynamic().isEmpty() && ifExists.action() == IfExists.Action.MERGE) {
      throw new LadleException(
          "--merge-key merges into one directory, and these rows go to several partitions. Give"
              + " every partition column a value.");
    }
    if (!rows.dynamic().isEmpty() && !marker.equals(JobRunMarker.NONE)) {
      throw new LadleException(
          "A saved incremental job cannot fill dynamic partitions, because after a crash it could"
              + " not tell which have their rows. Give every partition column a value.");
    }
    Location target = destination.prepare();
    if (reading.bounds.isNothingNew()) {
      settle(destination, target, reading);
      return new ImportResult(List.of(), ImportResult.Outcome.APPENDED, next);
    }
    if (!rows.dynamic().isEmpty()) {
      return new ImportResult(
          divide(reading, destination, target), ImportResult.Outcome.APPENDED, next);
    }
    try (Staging staging = Staging.beginBesideOthers(target, context.reporter())) {
      AppendingWrite.recover(staging);
      IfExists rule = rule(reading, destination, ifExists, target);
      ImportWrite write = ImportWrite.choose(staging, rule, rows, context.reporter());
      String jobRun = marker.begin(target);
      PartSpec spec = rows.spec(write.directory(), reading.source.relation());
      ReadResult read = read(reading, spec);
      database.checkKeyCollisions(
          reading.source,
          rows.mapping().columns().stream()
              .filter(column -> rule.key().stream().anyMatch(column.name()::equalsIgnoreCase))
              .toList(),
          read.losses());
      return new ImportResult(
          List.of(
              write.commit(spec, read, provenance(reading, read, jobRun), destination, context)),
          write.outcome(),
          next);
    }
  }

  private List<Partition> divide(Reading reading, ImportTarget destination, Location table)
      throws IOException {
    // This write is never committed. It gives the run a lock, and a directory that a crash cannot
    // leave visible.

    try (Staging staging = Staging.begin(table.child("dynamic"), context.reporter())) {
      PartSpec spec =
          new PartSpec(
              staging.scratch("read"),
              Formats.DEFAULT.withInt96Zone(reading.rows.format().int96Zone()),
              reading.rows.mapping().schema(),
              List.of());
      ReadResult read = read(reading, spec);
      return new DynamicPartitions(destination, reading.rows, context)
          .publish(
              PartAssembler.keepApart(spec, read.parts(), PartNames.unique()),
              staging.scratch("divided"),
              provenance(reading, read, null));
    }
  }

  private static IfExists rule(
      Reading reading, ImportTarget destination, IfExists asked, Location target)
      throws IOException {
    IfExists rule = destination.rule(asked, target);
    if (rule.equals(IfExists.REFUSE)
        && reading.bounds.nextLastValue() != null
        && !reading.bounds.isNothingNew()
        && target.exists()) {
      throw new LadleException(
          target
              + " already exists. Say what becomes of its rows with --merge-key, --append or"
              + " --delete-target-dir.");
    }
    return new IfExists(
        rule.action(), storedKey(rule, reading.rows, reading.source.relation()), rule.oldText());
  }

  private static List<String> storedKey(IfExists rule, ImportLayout rows, Relation relation) {
    List<String> key =
        rule.key().stream().map(name -> rows.storedName(relation, name).orElse(name)).toList();
    key.forEach(name -> rows.schema().require(name, "--merge-key"));
    return key;
  }

  /** Finishes the last steps of a run that crashed, when there are no rows to add. */
  private void settle(ImportTarget destination, Location target, Reading reading)
      throws IOException {
    if (target.exists() && reading.rows.dynamic().isEmpty()) {
      try (Staging staging = Staging.beginBesideOthers(target, context.reporter())) {
        AppendingWrite.recover(staging);
        ExistingData contents = ExistingData.of(target);
        if (!contents.isEmpty()) {
          destination.announce(
              contents.published(
                  Manifest.of(
                      Dataset.empty(target, reading.rows.format(), reading.rows.schema()),
                      Counts.NONE,
                      Provenance.of("import", reading.startedAt, context.clock(), List.of()))));
        }
      }
    }
  }

  private Reading plan(ImportRequest request, ImportTarget destination, IfExists ifExists)
      throws IOException {
    Instant startedAt = context.clock().instant();
    Reporter reporter = context.reporter();
    Selection source = request.source().select(database);
    ImportLayout rows =
        destination.layout(
            database, source.relation(), request.source().columns(), request.encoding());
    storedKey(ifExists, rows, source.relation());
    DeclaredZone.warnIfSqoopShifted(database.login(), rows.mapping().columns(), reporter);
    Splitting splitting = request.splitting();
    List<SourceColumn> splitBy =
        splitting.columns(database, source.relation(), request.source().columns(), reporter);
    Slice.Bounds bounds =
        request.slice().bounds(database, source, rows.mapping().style().zone(), reporter);
    if (bounds.isNothingNew()) {
      return new Reading(
          request, source, source, bounds, rows, new ReadPlan(List.of(), 0), startedAt);
    }
    Selection selection =
        splitting.bounded(database, source.and(bounds.condition()), splitBy, reporter);

    ReadPlan plan =
        new Extractor(database, splitting.read(), context)
            .plan(
                selection,
                rows.mapping(),
                splitBy,
                rows.format().usesSqoopFileNames()
                    ? ReadPlan.FileCount.BY_READER
                    : ReadPlan.FileCount.BY_BYTES);
    if (splitBy.isEmpty() && splitting.read().readers() > 1 && plan.splits() == 1) {
      reporter.notice(
          selection.relation().name() + " has no key to split by, so one connection reads it.");
    }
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
    return new Reading(request, source, selection, bounds, rows, plan, startedAt);
  }

  private ReadResult read(Reading reading, PartSpec spec) throws IOException {
    Reporter reporter = context.reporter();
    ReadResult read =
        new Extractor(database, reading.request.splitting().read(), context)
            .read(
                reading.selection.relation(),
                reading.plan,
                new ReadOutput(reading.rows.mapping(), reading.rows.transform(), spec, ".read-"),
                Checkpoints.NONE);
    read.warn(reporter);
    if (reading.request.validate()) {
      long counted = database.metadata().count(reading.selection);
      if (counted != read.rows()) {
        throw new LadleException(
            "Validation failed: %s counts %s, but %s were read, so nothing was published. Run again"
                + " when those rows are not changing.",
            database.login().product(), Words.count(counted, "row"), Words.number(read.rows()));
      }
      reporter.notice(
          "Validated: "
              + database.login().product()
              + " counts "
              + Words.count(counted, "row")
              + " too.");
    }
    return read;
  }

  private Provenance provenance(Reading reading, ReadResult read, @Nullable String jobRun) {
    Slice.Bounds bounds = reading.bounds;
    return Provenance.of("import", reading.startedAt, context.clock(), List.of())
        .withRead(
            describe(reading),
            Provenance.Window.of(
                    bounds.from(), bounds.to(), bounds.openAt(), null, read.consistency())
                .ofImport(bounds.nextLastValue(), jobRun));
  }

  /** A query is left out, since its text is no table's name. */
  private static Provenance.@Nullable Source describe(Reading reading) {
    if (!(reading.request.source() instanceof ImportSource.Table table)) {
      return null;
    }
    Relation relation = reading.selection.relation();
    RowMapping mapping = reading.rows.mapping();
    Map<String, String> types = new LinkedHashMap<>();
    mapping
        .columns()
        .forEach(
            column ->
                relation
                    .find(column.name())
                    .or(() -> relation.columns().stream().filter(column::selectsSameAs).findFirst())
                    .ifPresent(own -> types.put(column.name(), own.type().declared())));
    return new Provenance.Source(
        relation.database(),
        relation.name(),
        table.filter(),
        table.columns(),
        types,
        List.of(),
        List.of(),
        null,
        mapping.style().zone().name(),
        mapping.style().timestamps().name().toLowerCase(Locale.ROOT),
        null,
        null,
        null,
        null,
        null,
        null);
  }
}

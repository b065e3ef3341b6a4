package dev.ladle.pipeline.exports;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.pipeline.source.DeclaredZone;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.registry.Tables;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Copies files into a database.
 *
 * @param columns empty for all of the target's
 * @param zone of the files' wall clocks; by default the manifest's, else the server's
 * @param writers how many connections write at once
 * @param validate whether to count the table's rows afterwards
 */
public record ExportJob(
    ExportSource source,
    List<String> columns,
    @Nullable ZoneId zone,
    ExportMode mode,
    int writers,
    boolean validate) {
  /** What an export would do. {@code differences} says how the result would differ from Sqoop's. */
  public record Preview(
      String source, long files, long rows, String statement, List<String> differences) {}

  public ExportJob {
    if (writers < 1 || writers > 1000) {
      throw new UsageException("-m is " + writers + ". Give 1 to 1000 writers.");
    }
    if (validate && mode instanceof ExportMode.Call) {
      throw new UsageException(
          "--validate counts the rows of a table, and --call names none. Leave it out.");
    }
  }

  /** Reads every row and checks its values, and writes nothing. */
  public Preview preview(SourceDatabase database, Reporter reporter) throws IOException {
    Exporter exporter = database.exporter(mode, reporter);
    ExportSource.Opened opened = open(database, exporter.target(), reporter);
    Zone shown = zone(database, opened);
    try (ExportBatches batches = new ExportBatches(opened, shown)) {
      Exporter.Checked checked = exporter.check(rows(opened, batches, shown));
      if (opened.foreign() != null) {
        opened.foreign().warn(reporter);
      }
      return new Preview(
          opened.name(),
          opened.pieces().stream().mapToLong(piece -> piece.data().files().size()).sum(),
          checked.rows(),
          checked.statement(),
          List.of(
              "A value that its column cannot hold stops the run and is named by file and row,"
                  + " where Sqoop let the server cut it or wrote NULL."));
    }
  }

  public ExportResult run(SourceDatabase database, Reporter reporter) throws IOException {
    Exporter exporter = database.exporter(mode, reporter);
    Relation table = exporter.target().relation();
    ExportSource.Opened opened = open(database, exporter.target(), reporter);
    Zone shown = zone(database, opened);
    long before = validate ? count(database, table) : 0;
    try (ExportBatches batches = new ExportBatches(opened, shown)) {
      ExportResult loaded = exporter.export(rows(opened, batches, shown), writers);
      if (opened.foreign() != null) {
        opened.foreign().warn(reporter);
      }
      if (validate) {
        check(loaded, table, before, count(database, table));
      }
      return loaded.withBytes(
          opened.pieces().stream().mapToLong(piece -> piece.data().bytes()).sum());
    }
  }

  private ExportSource.Opened open(SourceDatabase database, ExportTarget target, Reporter reporter)
      throws IOException {
    Relation table = target.relation();
    ExportSource.Opened opened =
        source.open(
            target, table.require(columns, "--columns"), zone == null ? null : zone.getId());
    if (mode instanceof ExportMode.Call && !opened.pairing().columns().equals(table.columns())) {
      throw new LadleException(
          "%s takes %s, and the export must give all of them, in that order. Check the files and"
              + " --columns.",
          table.name(), String.join(", ", Relation.names(table.columns())));
    }
    DeclaredZone.warnIfSqoopShifted(database.login(), opened.pairing().columns(), reporter);
    return opened;
  }

  private static Exporter.Rows rows(ExportSource.Opened opened, ExportBatches batches, Zone zone)
      throws IOException {
    return new Exporter.Rows(
        batches,
        opened.pairing().schema(opened.schema()),
        opened.pairing().columns(),
        zone,
        origin(opened).isPresent()
            ? Exporter.Origin.COPY_OF_TABLE
            : opened.foreign() == null ? Exporter.Origin.TYPED_FILES : Exporter.Origin.OTHER_TEXT,
        opened.pieces().stream().mapToLong(piece -> piece.data().rows()).sum());
  }

  /** Returns the table that the first files are a copy of. */
  private static Optional<Provenance.Source> origin(ExportSource.Opened opened) throws IOException {
    Dataset first = opened.pieces().stream().map(ExportSource.Piece::data).findFirst().orElse(null);
    return first == null || first.foreign()
        ? Optional.empty()
        : Tables.partitionAt(first.directory()).map(found -> found.provenance().source());
  }

  private Zone zone(SourceDatabase database, ExportSource.Opened opened) throws IOException {
    Optional<String> ofOrigin = origin(opened).map(Provenance.Source::timeZone);
    Optional<ZoneId> written =
        opened.pieces().stream()
            .map(piece -> piece.data().format().int96Zone())
            .filter(Objects::nonNull)
            .findFirst()
            .or(() -> ofOrigin)
            .map(name -> ZoneId.of(name, ZoneId.SHORT_IDS));
    return database.metadata().zone().unless(zone != null ? zone : written.orElse(null));
  }

  private static long count(SourceDatabase database, Relation table) {
    return database.metadata().count(Selection.all(table));
  }

  private void check(ExportResult loaded, Relation table, long before, long after) {
    boolean allArrived =
        mode instanceof ExportMode.Insert
            ? after - before == loaded.rows()
            : loaded.unmatched() == 0 && after >= loaded.rows();
    if (!allArrived) {
      throw new LadleException(
          "--validate failed: the files hold %s, and %s went from %s to %s. What was written is"
              + " committed. Look for keys that repeat or match no row, and for other writers.",
          Words.count(loaded.rows(), "row"),
          table.name(),
          Words.number(before),
          Words.number(after));
    }
  }
}

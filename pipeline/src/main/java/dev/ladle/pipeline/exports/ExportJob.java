package dev.ladle.pipeline.exports;

import dev.ladle.common.dataset.Dataset;
import dev.ladle.common.dataset.ForeignText;
import dev.ladle.common.format.TextLayout;
import dev.ladle.common.manifest.Provenance;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.table.directory.Datasets;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.ExportTarget;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Copies a directory, or one file, into MySQL.
 *
 * @param writers how many connections write at once
 * @param validate whether to count the table's rows afterwards
 */
public record ExportJob(Source source, ExportMode mode, int writers, boolean validate) {
  /**
   * The files to export.
   *
   * @param layout of text that has no manifest
   * @param columns empty for all of the target's
   * @param zone of the files' wall clocks; by default the manifest's, else the server's
   */
  public record Source(
      Location location, TextLayout layout, List<String> columns, @Nullable ZoneId zone) {}

  public ExportJob {
    if (writers < 1 || writers > 1000) {
      throw new UsageException("-m is " + writers + ". Give 1 to 1000 writers.");
    }
    if (validate && mode instanceof ExportMode.Call) {
      throw new UsageException(
          "--validate counts the rows of a table, and --call names none. Leave it out.");
    }
  }

  public ExportResult run(SourceDatabase database, Reporter reporter) throws IOException {
    Exporter exporter = database.exporter(mode, reporter);
    ExportTarget target = exporter.target();
    Relation table = target.relation();
    List<SourceColumn> named = table.require(source.columns, "--columns");
    List<SourceColumn> fields = named.isEmpty() ? table.columns() : named;
    Dataset data =
        ExportFiles.open(
                source.location, new ForeignText(ForeignFields.schema(fields), source.layout))
            .assumingZone(source.zone == null ? null : source.zone.getId());
    ColumnPairing pairing = ColumnPairing.of(data, target, named);
    if (mode instanceof ExportMode.Call && !pairing.columns().equals(table.columns())) {
      throw new LadleException(
          "%s takes %s, and the export must give all of them, in that order. Check the files and"
              + " --columns.",
          table.name(), String.join(", ", Relation.names(table.columns())));
    }
    Optional<Provenance.Source> origin =
        data.foreign()
            ? Optional.empty()
            : Datasets.partitionAt(data.directory()).map(found -> found.provenance().source());
    ForeignFields foreign =
        data.foreign() && !data.format().storesTypes()
            ? new ForeignFields(fields, source.layout)
            : null;
    long before = validate ? count(database, table) : 0;
    try (ExportBatches batches = new ExportBatches(data, pairing, foreign)) {
      Exporter.Rows rows =
          new Exporter.Rows(
              batches,
              pairing.schema(data.schema()),
              pairing.columns(),
              zone(database, data, origin),
              origin.isPresent()
                  ? Exporter.Origin.COPY_OF_TABLE
                  : foreign == null ? Exporter.Origin.TYPED_FILES : Exporter.Origin.OTHER_TEXT,
              data.rows());
      ExportResult loaded = exporter.export(rows, writers);
      if (foreign != null) {
        foreign.warn(reporter);
      }
      if (validate) {
        check(loaded, table, before, count(database, table));
      }
      return loaded;
    }
  }

  private Zone zone(SourceDatabase database, Dataset data, Optional<Provenance.Source> origin) {
    Optional<ZoneId> written =
        Optional.ofNullable(data.format().int96Zone())
            .or(() -> origin.map(Provenance.Source::timeZone))
            .map(name -> ZoneId.of(name, ZoneId.SHORT_IDS));
    return database
        .metadata()
        .zone()
        .unless(source.zone != null ? source.zone : written.orElse(null));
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

package dev.ladle.exports;

import dev.ladle.extract.Selection;
import dev.ladle.load.Destination;
import dev.ladle.load.Loaded;
import dev.ladle.load.Loader;
import dev.ladle.load.Target;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.ForeignText;
import dev.ladle.partition.Manifest;
import dev.ladle.partition.Provenance;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.UsageException;
import dev.ladle.run.Words;
import dev.ladle.storage.Location;
import dev.ladle.text.TextLayout;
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
public record ExportJob(Source source, Destination destination, int writers, boolean validate) {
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
    if (validate && destination instanceof Destination.Call) {
      throw new UsageException(
          "--validate counts the rows of a table, and --call names none. Leave it out.");
    }
  }

  public Loaded run(Database database, Reporter reporter) throws IOException {
    Target target = Target.of(database, destination);
    Relation table = target.relation();
    List<SourceColumn> named = table.require(source.columns, "--columns");
    List<SourceColumn> fields = named.isEmpty() ? table.columns() : named;
    Dataset data =
        ExportFiles.open(
                source.location, new ForeignText(ForeignFields.schema(fields), source.layout))
            .assumingZone(source.zone == null ? null : source.zone.getId());
    Pairing pairing = Pairing.of(data, target, named);
    if (destination instanceof Destination.Call && !pairing.columns().equals(table.columns())) {
      throw new LadleException(
          table.name()
              + " takes "
              + String.join(", ", Relation.names(table.columns()))
              + ", and the export must give all of them, in that order. Check the files and"
              + " --columns.");
    }
    Optional<Provenance.Source> origin =
        data.foreign()
            ? Optional.empty()
            : Manifest.read(data.directory()).map(manifest -> manifest.provenance().source());
    ForeignFields foreign =
        data.foreign() && !data.format().isParquet()
            ? new ForeignFields(fields, source.layout)
            : null;
    long before = validate ? count(database, table) : 0;
    try (FileChunks chunks = new FileChunks(data, pairing, foreign)) {
      Loader.Rows rows =
          new Loader.Rows(
              chunks,
              pairing.schema(data.schema()),
              pairing.columns(),
              zone(database, data, origin),
              origin.isPresent()
                  ? Loader.Origin.COPY_OF_TABLE
                  : foreign == null ? Loader.Origin.TYPED_FILES : Loader.Origin.OTHER_TEXT,
              data.rows());
      Loaded loaded = new Loader(database, destination, target, reporter).load(rows, writers);
      if (foreign != null) {
        foreign.warn(reporter);
      }
      if (validate) {
        check(loaded, table, before, count(database, table));
      }
      return loaded;
    }
  }

  private Zone zone(Database database, Dataset data, Optional<Provenance.Source> origin) {
    Optional<ZoneId> written =
        Optional.ofNullable(data.format().int96Zone())
            .or(() -> origin.map(Provenance.Source::timeZone))
            .map(name -> ZoneId.of(name, ZoneId.SHORT_IDS));
    return Zone.ofServer(database).unless(source.zone != null ? source.zone : written.orElse(null));
  }

  private static long count(Database database, Relation table) {
    return new Selection(table, Sql.TRUE).count(database);
  }

  private void check(Loaded loaded, Relation table, long before, long after) {
    boolean allArrived =
        destination instanceof Destination.Insert
            ? after - before == loaded.rows()
            : loaded.unmatched() == 0 && after >= loaded.rows();
    if (!allArrived) {
      throw new LadleException(
          "--validate failed: the files hold "
              + Words.count(loaded.rows(), "row")
              + ", and "
              + table.name()
              + " went from "
              + Words.number(before)
              + " to "
              + Words.number(after)
              + ". What was written is committed. Look for keys that repeat or match no row, and"
              + " for other writers.");
    }
  }
}

package dev.ladle.load;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.mysql.Session;
import dev.ladle.mysql.SourceColumn;
import dev.ladle.mysql.Sql;
import dev.ladle.mysql.Zone;
import dev.ladle.rows.Schema;
import dev.ladle.run.LadleException;
import dev.ladle.run.Reporter;
import dev.ladle.run.Tasks;
import dev.ladle.run.Words;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes chunks of rows into MySQL, in parallel. */
public final class Loader {
  private final Database database;
  private final Destination destination;
  private final Relation target;
  private final @Nullable String counter;
  private final Reporter reporter;

  /**
   * The rows to write.
   *
   * @param columns where each column of {@code schema} goes
   * @param zone the zone of the wall clocks among the values
   * @param origin what wrote them
   * @param estimate how many there are; 0 if unknown
   */
  public record Rows(
      Chunk.Source chunks,
      Schema schema,
      List<SourceColumn> columns,
      Zone zone,
      Origin origin,
      long estimate) {}

  /**
   * In other text, 0 may ask for the next id and an empty field may be a mistake. Elsewhere both
   * are values.
   */
  public enum Origin {
    COPY_OF_TABLE,
    TYPED_FILES,
    OTHER_TEXT
  }

  public Loader(Database database, Destination destination, Target target, Reporter reporter) {
    this.counter = target.counter();
    this.database = database;
    this.destination = destination;
    this.target = target.relation();
    this.reporter = reporter;
  }

  public Loaded load(Rows rows, int writers) throws IOException {
    checkKey();
    List<Field> fields =
        IntStream.range(0, rows.columns.size())
            .mapToObj(i -> new Field(rows.columns.get(i), rows.schema.type(i), rows.zone))
            .toList();
    Field id =
        fields.stream()
            .filter(field -> field.column().name().equals(counter))
            .findFirst()
            .orElse(null);
    boolean keepsZero = rows.origin != Origin.OTHER_TEXT || counterIsInKey();
    if (id != null
        && rows.origin == Origin.TYPED_FILES
        && !counterIsInKey()
        && target.isUnique(List.of(id.column().name()))) {
      id.refuseSecondZero();
    }
    StagingTable staging =
        destination instanceof Destination.Insert insert && insert.staging() != null
            ? StagingTable.prepare(database, insert.staging(), target, reporter)
            : null;
    Relation into = staging == null ? target : staging.table();
    ChunkWriter.Plan plan =
        new ChunkWriter.Plan(
            fields,
            RowStatement.of(destination, into, fields),
            settings(fields, keepsZero),
            into.isInnoDb(),
            rows.origin != Origin.OTHER_TEXT);
    ChunkWriter writer = new ChunkWriter(database, plan, reporter);
    try {
      writeAll(rows, writer, writers);
    } catch (LadleException | IOException | UncheckedIOException e) {
      throw new LadleException(
          (e instanceof LadleException ? e.getMessage() : Words.sentence(Storage.reason(e)))
              + " "
              + (staging == null ? whatStays(writer) : staging.afterFailure()),
          e);
    }
    if (staging != null) {
      staging.moveToTarget(plan, writer.committed());
    }
    if (id != null
        && !keepsZero
        && id.zeros() > 0
        && !(destination instanceof Destination.Update)) {
      reporter.warning(
          "MySQL gave a new "
              + counter
              + " to "
              + Words.count(id.zeros(), "row")
              + " with 0 there, as it does for Sqoop. To keep the 0, export Parquet, or name the"
              + " column in --update-key.");
    }
    return report(fields, writer);
  }

  private boolean counterIsInKey() {
    List<String> key =
        destination instanceof Destination.Upsert upsert
            ? upsert.key()
            : destination instanceof Destination.Update update ? update.key() : List.of();
    return key.stream().anyMatch(name -> name.equalsIgnoreCase(counter));
  }

  private void checkKey() {
    if (destination instanceof Destination.Update update
        && target.isTable()
        && Relation.names(target.require(update.key(), "--update-key")).stream()
            .noneMatch(target::isIndexed)) {
      reporter.warning(
          "No index starts with a column of --update-key, so MySQL scans "
              + target.name()
              + " for each row. Create one.");
    }
    if (destination instanceof Destination.Upsert upsert && target.isTable()) {
      List<String> key = Relation.names(target.require(upsert.key(), "--update-key"));
      if (target.indexes().stream()
          .noneMatch(index -> index.unique() && key.containsAll(index.columns()))) {
        String problem =
            "--update-mode allowinsert finds rows by the unique indexes of "
                + target.name()
                + ", and --update-key is not one. Create a unique index on it.";
        if (target.indexes().stream().noneMatch(Relation.Index::unique)) {
          throw new LadleException(problem);
        }
        reporter.warning(problem);
      }
    }
  }

  // Outside strict mode, MySQL clips a value that does not fit and carries on.
  private String settings(List<Field> fields, boolean keepsZero) {
    String settings =
        "SET SESSION sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES"
            + (keepsZero ? ",NO_AUTO_VALUE_ON_ZERO')" : "')");
    if (fields.stream().noneMatch(Field::sendsInstants)
        || !fields.stream().filter(Field::isTimestamp).allMatch(Field::sendsInstants)) {
      return settings;
    }
    // The present offset keeps NOW() right, and has no repeated hour for two instants to share.
    ZoneOffset offset =
        database.one(
            Sql.of("SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"),
            row -> ZoneOffset.ofTotalSeconds(row.getInt(1)));
    return settings + ", time_zone = '" + offset.getId().replace("Z", "+00:00") + "'";
  }

  /** After a failure each writer finishes its transaction, so that the count of rows is sure. */
  private void writeAll(Rows rows, ChunkWriter writer, int writers) throws IOException {
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    try (Reporter.Progress progress =
        reporter.progress("Writing " + target.name(), rows.estimate)) {
      Tasks.run(
          Collections.nCopies(writers, rows.chunks),
          writers,
          source -> {
            try {
              for (Chunk chunk; (chunk = next(source, failure)) != null; ) {
                writer.write(chunk);
                progress.advance(chunk.rows().size());
              }
            } catch (IOException | RuntimeException e) {
              failure.compareAndSet(null, e);
            }
            return true;
          },
          Session::abortInterrupted);
    }
    if (failure.get() instanceof IOException e) {
      throw e;
    }
    if (failure.get() instanceof RuntimeException e) {
      throw e;
    }
  }

  private synchronized @Nullable Chunk next(
      Chunk.Source source, AtomicReference<@Nullable Exception> failure) {
    try {
      return failure.get() == null ? source.next() : null;
    } catch (IOException | RuntimeException e) {
      // Recorded here, before another writer can read on past the fault.
      failure.compareAndSet(null, e);
      return null;
    }
  }

  private String whatStays(ChunkWriter writer) {
    return "Rows committed to "
        + target.name()
        + ": "
        + Words.number(writer.committed())
        + (writer.inDoubt() == 0 ? "" : ", and perhaps " + Words.number(writer.inDoubt()) + " more")
        + "."
        + (destination instanceof Destination.Insert && writer.committed() + writer.inDoubt() > 0
            ? " Remove them before you run again; --staging-table makes an export all or nothing."
            : "");
  }

  private Loaded report(List<Field> fields, ChunkWriter writer) {
    for (Field field : fields) {
      if (field.rounded() > 0) {
        reporter.warning(
            "Column "
                + field.column().name()
                + " is "
                + field.column().type()
                + ", so "
                + Words.count(field.rounded(), "value")
                + " lost digits after the point. Widen the column to keep them.");
      }
    }
    long unmatched = destination instanceof Destination.Update ? writer.unmatched() : 0;
    if (unmatched > 0) {
      reporter.warning(
          "Left out "
              + Words.count(unmatched, "row")
              + " whose --update-key is not in "
              + target.name()
              + ". --update-mode allowinsert adds such rows.");
    }
    return new Loaded(
        writer.committed(), unmatched, fields.stream().mapToLong(Field::rounded).sum());
  }
}

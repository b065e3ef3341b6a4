package dev.ladle.it.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.format.registry.Formats;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.Engine;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.extractor.export.ExportBatch;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.ExportResult;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.BucketSums;
import dev.ladle.extractor.source.Buckets;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.pipeline.source.SourceTable;
import java.io.IOException;
import java.time.Clock;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link SourceDatabase} must do. Its statements are standard SQL. */
abstract class SourceDatabaseContract {
  private static final int ROWS = 600;

  private SourceDatabase database;
  private Relation table;
  private RowMapping mapping;

  /** Returns the login to a new, empty database whose time zone is UTC. */
  abstract Login newDatabase() throws Exception;

  /** Returns the database's name for a date and time in no zone. */
  abstract String wallClockType();

  @BeforeEach
  void connect() throws Exception {
    database = Sources.connect(newDatabase(), 4, Reporter.NONE);
    execute(
        "CREATE TABLE t (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(20), u "
            + wallClockType()
            + ")");
    execute(
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(
                id ->
                    "("
                        + id
                        + ", 'n"
                        + id
                        + "', "
                        + (id == 1
                            ? "NULL"
                            : id == 2 ? "'2024-03-02 00:00:00'" : "'2024-03-01 12:00:00'")
                        + ")")
            .collect(joining(", ", "INSERT INTO t VALUES ", "")));
    table = database.metadata().table("t");
    mapping =
        new RowMapping(
            table.columns(),
            SourceTable.style(
                Formats.DEFAULT, ValueStyle.Timestamps.INT64, database.metadata().zone()));
  }

  @AfterEach
  void disconnect() {
    database.close();
  }

  private void execute(String statement) throws IOException {
    database.execute(statement, rows -> {});
  }

  private List<SourceColumn> column(String name) {
    return table.require(List.of(name), "test");
  }

  private Batch read(SourceDatabase.Reader reader, List<Sql> splits) throws IOException {
    Batch rows = new Batch(mapping.schema());
    reader.read(splits, mapping, rows, bytes -> {});
    return rows;
  }

  private List<Sql> splits() throws IOException {
    return database
        .splitter(2, 100)
        .plan(Selection.all(table), mapping, column("id"), ReadPlan.FileCount.BY_READER)
        .tasks()
        .stream()
        .flatMap(task -> task.splits().stream())
        .toList();
  }

  private Batch readAll() throws IOException {
    List<Sql> splits = splits();
    return database.read(Reporter.NONE, reader -> read(reader, splits));
  }

  @Test
  void describesTablesAndQueries() throws IOException {
    SourceMetadata metadata = database.metadata();
    assertThat(metadata.tables(metadata.currentDatabase())).containsExactly("t");
    assertThat(table.naturalKey()).containsExactly("id");
    assertThat(mapping.schema()).hasToString("id int, name string, u timestamp");
    assertThat(
            Relation.names(
                metadata.query("SELECT name AS label FROM t WHERE $CONDITIONS").columns()))
        .containsExactly("label");
    assertThatThrownBy(() -> metadata.table("missing"))
        .isInstanceOf(LadleException.class)
        .hasMessageContaining("missing");
  }

  @Test
  void splitsReadEachRowOnce() throws IOException {
    assertThat(splits()).hasSizeGreaterThan(1);
    assertThat(Batches.show(readAll()))
        .hasSize(ROWS)
        .doesNotHaveDuplicates()
        .contains("1|n1|NULL", "2|n2|2024-03-02 00:00:00.0");
  }

  @Test
  void aSharedSnapshotDoesNotSeeLaterWrites() throws IOException {
    List<Sql> splits = splits();
    try (SourceDatabase.SharedSnapshot snapshot =
        database.sharedSnapshot(table, 2, Reporter.NONE)) {
      execute("DELETE FROM t WHERE id > 1");
      for (int reader = 0; reader < snapshot.readers(); reader++) {
        assertThat(snapshot.read(each -> read(each, splits)).size()).isEqualTo(ROWS);
      }
    }
  }

  @Test
  void aWatchNoticesAReplacedTableAndNoOrdinaryWrite() throws IOException {
    try (SourceDatabase.TableWatch watch = database.watch(table)) {
      execute("DELETE FROM t WHERE id = 1");
      assertThat(watch.sawReplacement()).isFalse();
    }
    try (SourceDatabase.TableWatch watch = database.watch(table)) {
      execute("TRUNCATE TABLE t");
      assertThat(watch.sawReplacement()).isTrue();
    }
  }

  @Test
  void aWindowIncludesItsStartAndNotItsEnd() throws IOException {
    Zone zone = mapping.style().zone();
    Watermarks.Stamps stamps =
        database.watermarks().stamps(new CheckColumns(column("u"), null, zone));
    Zone.Moment midnight = zone.startOf(LocalDate.parse("2024-03-02"));
    assertThat(
            Stream.of(
                    stamps.between(null, midnight),
                    stamps.between(midnight, null),
                    stamps.unstamped())
                .map(condition -> database.metadata().count(new Selection(table, condition))))
        .containsExactly(ROWS - 2L, 1L, 1L);
    assertThat(stamps.newest(table, midnight)).isEqualTo("2024-03-01T12:00:00Z");
    Watermark watermark = database.watermarks().measure(Clock.systemUTC(), Reporter.NONE);
    assertThat(watermark.committedUntil()).isBeforeOrEqualTo(watermark.clock());
  }

  @Test
  void aCounterSelectsAboveALastValue() {
    Watermarks.Counter counter = database.watermarks().counter(column("id").get(0));
    assertThat(counter.greatest(Selection.all(table))).contains("600");
    assertThat(
            database
                .metadata()
                .count(new Selection(table, counter.above("10").and(counter.atMost("12")))))
        .isEqualTo(2);
  }

  @Test
  void checksumsDifferOnlyInTheBucketOfAChangedRow() throws IOException {
    Batch rows = readAll();
    new Key(rows.schema(), List.of("id")).sort(rows);
    Checksums checksums = database.checksums();
    RowHash hash = checksums.hash(mapping);
    Buckets buckets =
        checksums.rangeBuckets(
            column("id"), Batches.of(Schema.parse("id int"), List.of("200", "400")));
    BucketSums stored = new BucketSums(buckets);
    IntUnaryOperator bucket = buckets.of(rows);
    IntToLongFunction hashes = hash.of(rows);
    IntStream.range(0, ROWS)
        .forEach(row -> stored.add(bucket.applyAsInt(row), 1, hashes.applyAsLong(row)));
    execute("UPDATE t SET name = 'N200' WHERE id = 200");
    Engine.Attempt attempt = RunContext.of(Engine.THREADS, Reporter.NONE).attempt(count -> {});
    BucketSums source =
        checksums.sum(
            Selection.all(table), hash, buckets, new ReadOptions(2, List.of(), false, 0), attempt);
    assertThat(source.differingFrom(stored).stream()).containsExactly(1);
  }

  @Test
  void anExportWritesWhatAReadReturned() throws IOException {
    Batch rows = readAll();
    execute("DELETE FROM t");
    Iterator<ExportBatch> batches = List.of(new ExportBatch(rows, row -> "row " + row)).iterator();
    ExportResult result =
        database
            .exporter(new ExportMode.Insert("t", null), Reporter.NONE)
            .export(
                new Exporter.Rows(
                    () -> batches.hasNext() ? batches.next() : null,
                    rows.schema(),
                    table.columns(),
                    mapping.style().zone(),
                    Exporter.Origin.COPY_OF_TABLE,
                    ROWS),
                2);
    assertThat(result.rows()).isEqualTo(ROWS);
    assertThat(Batches.show(readAll())).containsExactlyInAnyOrderElementsOf(Batches.show(rows));
  }
}

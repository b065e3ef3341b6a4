package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import dev.ladle.extractor.source.Connector;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.extractor.source.ReadPlan;
import dev.ladle.extractor.source.RowHash;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.testkit.JdbcDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Clock;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link SourceDatabase} must do. Its statements are standard SQL. */
abstract class SourceDatabaseContract {
  static final int ROWS = 600;
  static final String TABLE = "ladle_contract";

  private JdbcDatabase server;
  SourceDatabase database;
  Relation table;
  private RowMapping mapping;

  @BeforeEach
  void connect() throws Exception {
    server = newDatabase();
    execute(
        "CREATE TABLE "
            + TABLE
            + " (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(20), u "
            + wallClockType(server.url())
            + ")");
    try (Connection connection = server.connect();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO " + TABLE + " VALUES (?, ?, ?)")) {
      connection.setAutoCommit(false);
      for (int id = 1; id <= ROWS; id++) {
        insert.setInt(1, id);
        insert.setString(2, "n" + id);
        insert.setTimestamp(
            3,
            id == 1
                ? null
                : java.sql.Timestamp.valueOf(
                    id == 2 ? "2024-03-02 00:00:00" : "2024-03-01 12:00:00"));
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
    }
    database =
        open(Sources.login(server.url(), server.user(), server.password(), Map.of(), connector()));
    table = database.metadata().table(TABLE);
    mapping =
        new RowMapping(
            table.columns(),
            SourceTable.style(
                Formats.DEFAULT, ValueStyle.Timestamps.INT64, database.metadata().zone()));
  }

  @AfterEach
  void disconnect() throws SQLException {
    database.close();
    execute("DROP TABLE " + TABLE);
  }

  private List<SourceColumn> column(String name) {
    return table.require(List.of(name), "test");
  }

  Batch read(SourceDatabase.Reader reader, List<Sql> splits) throws IOException {
    Batch rows = new Batch(mapping.schema());
    reader.read(splits, mapping, rows, bytes -> {});
    return rows;
  }

  List<Sql> splits() throws IOException {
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
    assertThat(metadata.tables(metadata.currentDatabase())).contains(table.name());
    assertThat(table.naturalKey()).singleElement().asString().isEqualToIgnoringCase("id");
    assertThat(mapping.schema().toString()).matches("(?i)id (big)?int, name string, u timestamp");
    assertThat(
            Relation.names(
                metadata
                    .query("SELECT name AS label FROM " + TABLE + " WHERE $CONDITIONS")
                    .columns()))
        .singleElement()
        .asString()
        .isEqualToIgnoringCase("label");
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
    assertThat(stamps.newest(Selection.all(table), midnight))
        .isEqualTo(zone.at(LocalDateTime.parse("2024-03-01T12:00")).instant());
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
  void checksumsDifferInTheBucketOfAChangedRow() throws Exception {
    assertThat(bucketsThatDifferAfterAnUpdate().stream()).contains(1);
  }

  BitSet bucketsThatDifferAfterAnUpdate() throws Exception {
    Batch rows = readAll();
    new Key(rows.schema(), table.naturalKey()).sort(rows);
    Checksums checksums = database.checksums();
    RowHash hash = checksums.hash(mapping);
    Buckets buckets =
        checksums.rangeBuckets(
            column("id"),
            Batches.of(new Schema(rows.schema().columns().subList(0, 1)), List.of("200", "400")));
    BucketSums stored = new BucketSums(buckets);
    IntUnaryOperator bucket = buckets.of(rows);
    IntToLongFunction hashes = hash.of(rows);
    IntStream.range(0, ROWS)
        .forEach(row -> stored.add(bucket.applyAsInt(row), 1, hashes.applyAsLong(row)));
    execute("UPDATE " + TABLE + " SET name = 'N200' WHERE id = 200");
    Engine.Attempt attempt = RunContext.of(Engine.THREADS, Reporter.NONE).attempt(count -> {});
    BucketSums source =
        checksums.sum(
            Selection.all(table), hash, buckets, new ReadOptions(2, List.of(), false, 0), attempt);
    return source.differingFrom(stored);
  }

  @Test
  void anExportWritesWhatAReadReturned() throws Exception {
    Batch rows = readAll();
    execute("DELETE FROM " + TABLE);
    Iterator<ExportBatch> batches = List.of(new ExportBatch(rows, row -> "row " + row)).iterator();
    ExportResult result =
        database
            .exporter(new ExportMode.Insert(TABLE, null), Reporter.NONE)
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

  abstract JdbcDatabase newDatabase() throws Exception;

  SourceDatabase open(Login login) {
    return Sources.connect(login, 4, Reporter.NONE);
  }

  Connector connector() {
    return Connector.NONE;
  }

  private static String wallClockType(String url) {
    return url.matches(".*(sqlserver|MSSQLServer).*")
        ? "DATETIME2"
        : url.matches("jdbc:(mysql|mariadb).*") ? "DATETIME" : "TIMESTAMP";
  }

  void execute(String statement) throws SQLException {
    server.execute(statement);
  }
}

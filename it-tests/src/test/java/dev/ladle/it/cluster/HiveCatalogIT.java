package dev.ladle.it.cluster;

import static dev.ladle.it.cluster.Partitions.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import dev.ladle.it.contract.CatalogContract;
import dev.ladle.tables.Partition;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.ColumnDefinitions;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.HiveText;
import dev.ladle.tables.hive.PartitionValues;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableDefinition.Growth;
import dev.ladle.tables.hive.TableDefinition.Ownership;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.WritePlan;
import dev.ladle.tables.hive.ddl.DdlPrinter;
import dev.ladle.tables.hive.metastore.HiveCatalog;
import dev.ladle.tables.hive.metastore.MetastoreSite;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The catalog against real metastores, with what real Hive then selects as the judge. */
@ParameterizedClass
@EnumSource(HiveVersion.class)
class HiveCatalogIT extends CatalogContract {
  private static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");
  private static final FileFormat TEXT = Formats.text(HiveText.DEFAULT);
  private static final Schema ORDERS = Schema.parse("id int, note string");
  private static final String AWKWARD = "订单; it's a \\ \"b\" ${env:HOME} -- c\n\t1";

  private static Metastore metastore;
  private static SqlSession hive;
  private static HiveCatalog catalog;

  @Parameter HiveVersion version;
  @TempDir Path files;

  @BeforeParameterizedClassInvocation
  static void start(HiveVersion version) throws IOException {
    metastore = Metastore.start(version);
    hive = SqlSession.hive(metastore, SHANGHAI);
    catalog = HiveCatalog.connect(MetastoreSite.find(metastore.site().environment(), null));
  }

  @AfterParameterizedClassInvocation
  static void stop() throws IOException {
    catalog.close();
    hive.close();
    metastore.close();
  }

  @Test
  void hiveSelectsEveryTypeFromParquet() throws IOException {
    List<List<String>> rows =
        selectEveryType(
            "every_parquet",
            Formats.PARQUET.withInt96Zone(SHANGHAI.getId()),
            "timestamp_int96",
            "2024-02-29 04:00:00.000001",
            "中文\n\r\t\\N \001");
    assertThat(rows.get(0).subList(11, 15))
        .containsExactly("2024-02-29 12:00:00.000001", "中文\n\r\t\\N \001", "00FF7F", "2024-03-01");
  }

  @Test
  void hiveSelectsEveryTypeFromText() throws IOException {
    List<List<String>> rows =
        selectEveryType("every_text", TEXT, "timestamp", "2024-02-29 12:00:00.000001", "中文\t\\n\\");
    assertThat(rows.get(0).subList(11, 15))
        .containsExactly("2024-02-29 12:00:00.000001", "中文\t\\n\\", "00 ff 7f", "2024-03-01");
  }

  private List<List<String>> selectEveryType(
      String table, FileFormat format, String timestampType, String timestamp, String text)
      throws IOException {
    Schema schema =
        Schema.parse(
            "Flag boolean, t tinyint, s smallint, i int, b bigint, f float, d double, `单价`"
                + " decimal(38,2), huge decimal(40,0), `order-date` date, `select` time, at "
                + timestampType
                + ", words string, bytes binary");
    List<String> plain =
        row(
            "true",
            "-128",
            "32767",
            "-2147483648",
            "9223372036854775807",
            "0.5",
            "1.0E-4",
            "-123456789012345678901234567890123456.78",
            "1" + "0".repeat(39),
            "2024-02-29",
            "-838:59:59");
    TableDefinition wanted = wanted(table, schema, format);
    catalog.prepare(wanted);
    List<String> values =
        Stream.concat(plain.stream(), Stream.of(timestamp, text, "00 ff 7f")).toList();
    catalog.register(
        wanted.name(),
        List.of("2024-03-01"),
        publish(wanted, "2024-03-01", List.of(values, Collections.nCopies(14, null))));

    List<List<String>> rows = hive.run("select * from shop." + table);
    assertThat(rows).hasSize(2);
    assertThat(rows.get(0).subList(0, 11)).isEqualTo(plain);
    assertThat(rows.get(1).subList(0, 14)).containsOnlyNulls();
    return rows;
  }

  @Test
  void registersMovesAndDropsPartitionsRepeatably() throws IOException {
    TableDefinition wanted = wanted("repeats", ORDERS, Formats.PARQUET);
    TableName name = wanted.name();
    String odd = "2024/03/01 10:00=%";
    assertThat(catalog.find(name)).isEmpty();
    assertThat(catalog.prepare(wanted)).isEqualTo(catalog.prepare(wanted));
    Partition first = publish(wanted, odd, List.of(row("1", "a")));
    assertThat(catalog.register(name, List.of(odd), first)).isTrue();
    assertThat(catalog.register(name, List.of(odd), first)).isFalse();
    assertThat(catalog.partitions(name)).containsExactly(List.of(odd));
    assertThat(hive.run("select * from shop.repeats")).containsExactly(row("1", "a", odd));

    Partition moved = publish(wanted, "elsewhere", List.of(row("2", "b")));
    assertThat(catalog.register(name, List.of(odd), moved)).isTrue();
    assertThat(catalog.partition(name, List.of(odd)).map(HivePartition::location))
        .contains("file:" + moved.location());
    assertThat(hive.run("select * from shop.repeats")).containsExactly(row("2", "b", odd));

    catalog.dropPartition(name, List.of(odd));
    catalog.dropPartition(name, List.of(odd));
    assertThat(hive.run("select * from shop.repeats")).isEmpty();
    hive.run("drop table shop.repeats");
    assertThat(ManifestJson.read(moved.location())).isPresent();
  }

  @Test
  void statisticsFollowAReplacedPartitionAndNeverAnswerAQuery() throws IOException {
    TableDefinition wanted = wanted("counted", ORDERS, Formats.PARQUET);
    catalog.prepare(wanted);
    catalog.register(wanted.name(), List.of("d"), publish(wanted, "d", List.of(row("1", "a"))));
    String describe = "describe extended shop.counted partition (dt='d')";
    assertThat(hive.run(describe).toString()).contains("numRows=1").doesNotContain("BASIC_STATS");

    Partition again = publish(wanted, "d", List.of(row("1", "a"), row("2", "b")));
    assertThat(catalog.register(wanted.name(), List.of("d"), again)).isTrue();
    assertThat(hive.run(describe).toString())
        .contains("numRows=2", "totalSize=" + again.manifest().bytes())
        .doesNotContain("BASIC_STATS");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void addedAndWidenedColumnsReachOldPartitionsAndTheLatest(boolean parquet) throws IOException {
    String table = "grows_" + parquet;
    FileFormat format = parquet ? Formats.PARQUET : TEXT;
    TableDefinition before =
        wanted(
            table, Schema.parse("id int, price decimal(4,1), weight float, gone string"), format);
    catalog.prepare(before);
    Partition first = publish(before, "1", List.of(row("1", "1.5", "0.5", "x")));
    catalog.register(before.name(), List.of("1"), first);
    catalog.pointLatest(before.name(), before.name().latest(), first);
    assertThat(hive.run("select * from shop." + table + "_latest"))
        .containsExactly(row("1", "1.5", "0.5", "x"));

    TableDefinition after =
        wanted(
            table,
            Schema.parse("id bigint, added string, price decimal(20,2), weight double"),
            format);
    assertThat(catalog.prepare(after).schema().names())
        .containsExactly("id", "price", "weight", "gone", "added");
    Partition second =
        publish(after, "2", List.of(row("5000000000", "12345.67", "0.1", null, "new")));
    catalog.register(after.name(), List.of("2"), second);
    catalog.pointLatest(after.name(), after.name().latest(), second);
    catalog.pointLatest(after.name(), after.name().latest(), second);

    assertThat(hive.run("select id, cast(price as double), weight, gone, added from shop." + table))
        .containsExactly(
            row("1", "1.5", "0.5", "x", null), row("5000000000", "12345.67", "0.1", null, "new"));
    assertThat(hive.run("select * from shop." + table + "_latest"))
        .containsExactly(row("5000000000", "12345.67", "0.1", null, "new"));
    assertThatThrownBy(() -> catalog.plan(wanted(table, Schema.parse("id string"), format)))
        .hasMessageContaining("column id is bigint");
  }

  @Test
  void theLatestSurvivesATableMadeAnewAndSparesAStrangersTable() throws IOException {
    for (String type : List.of("string", "date")) {
      hive.run("drop table if exists shop.anew");
      TableDefinition wanted = wanted("anew", Schema.parse("v " + type), Formats.PARQUET);
      catalog.prepare(wanted);
      catalog.pointLatest(
          wanted.name(), wanted.name().latest(), publish(wanted, type, List.of(row("2024-02-29"))));
      assertThat(hive.run("select * from shop.anew_latest")).containsExactly(row("2024-02-29"));
      assertThat(files.resolve("anew/dt=string/_SUCCESS")).exists();
    }
    TableDefinition wanted = wanted("taken", ORDERS, TEXT);
    catalog.prepare(wanted);
    hive.run("create external table shop.taken_latest (id int, note string)");
    assertThatThrownBy(
            () ->
                catalog.pointLatest(
                    wanted.name(),
                    wanted.name().latest(),
                    publish(wanted, "1", List.of(row("1", "a")))))
        .hasMessageContaining("Ladle did not make it");
  }

  @Test
  void aUsersTableDecidesHowRowsAreWritten() throws IOException {
    hive.run("create database if not exists shop");
    hive.run(
        "create external table shop.theirs (at string, id bigint, price double) partitioned by (dt"
            + " date) row format delimited fields terminated by '\\t' null defined as '' location"
            + " 'file:"
            + files.resolve("mine")
            + "'");
    TableDefinition wanted =
        wanted("theirs", Schema.parse("ID int, price decimal(8,2), at timestamp"), Formats.PARQUET);
    assertThatThrownBy(() -> catalog.plan(wanted("theirs", ORDERS, TEXT)))
        .hasMessageContaining("source's columns (note)");

    WritePlan plan = catalog.prepare(wanted);
    assertThat(plan.table().location()).isEqualTo("file:" + files.resolve("mine"));
    assertThat(plan.format().textLayout())
        .isEqualTo(new TextLayout("\t", "\n", "", false, "", "", ""));
    Partition data =
        publish(
            wanted,
            "2024-03-01",
            List.of(row("2024-03-01 01:02:03.5", "1", "2.50"), row(null, "2", null)));
    catalog.register(wanted.name(), List.of("2024-03-01"), data);
    assertThat(hive.run("select * from shop.theirs"))
        .containsExactly(
            row("2024-03-01 01:02:03.5", "1", "2.5", "2024-03-01"),
            row(null, "2", null, "2024-03-01"));

    assertThatThrownBy(() -> catalog.register(wanted.name(), List.of("20240301"), data))
        .hasMessageContaining("partition column dt date");
    Partition commas =
        Partitions.publish(
            location("commas"), Formats.text(TextLayout.DEFAULT), plan.schema(), List.of());
    assertThatThrownBy(() -> catalog.register(wanted.name(), List.of("2024-03-02"), commas))
        .hasMessageContaining("fields end with ','");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          (id int, note string) partitioned by (dt string) stored as sequencefile | SequenceFileInputFormat
          (id int, note string) partitioned by (dt string) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde' | OpenCSVSerde
          (id int, note string) partitioned by (dt string) clustered by (id) into 2 buckets | bucketed
          (id int, note string) partitioned by (dt string, hr string) | partitioned by dt, hr
          (id int, note string) partitioned by (ds string) | partitioned by ds
          (id int, note string) | partitioned by no column
          (id smallint, note string) partitioned by (dt string) | column id is smallint
          (id int, note varchar(5)) partitioned by (dt string) | cut longer values short
          (id int, note array<string>) partitioned by (dt string) | array<string>
          (id int, note string) partitioned by (dt string) tblproperties ('skip.header.line.count'='1') | skip.header.line.count
          (id int, note string) partitioned by (dt string) tblproperties ('serialization.encoding'='GBK') | GBK
          """)
  void refusesATableThatWouldMisreadTheRows(String definition, String cause) throws IOException {
    hive.run("create database if not exists shop");
    hive.run("drop table if exists shop.refused");
    hive.run("create external table shop.refused " + definition);
    assertThatThrownBy(() -> catalog.prepare(wanted("refused", ORDERS, TEXT)))
        .isInstanceOf(LadleException.class)
        .hasMessageContainingAll("shop.refused", cause);
  }

  @Test
  void refusesATransactionalTableAndAView() throws IOException, TException {
    hive.run("create database if not exists shop");
    hive.run("create table shop.orc (id int) clustered by (id) into 1 buckets stored as orc");
    copyAsTransactional("orc", "acid");
    assertThatThrownBy(() -> catalog.find(new TableName("shop", "acid")))
        .hasMessageContaining("it is transactional");
    hive.run("create view shop.seen as select id from shop.orc");
    assertThatThrownBy(() -> catalog.find(new TableName("shop", "seen")))
        .hasMessageContaining("it is a view");
  }

  // Through Thrift, because the statement needs a transaction manager that this Hive lacks.
  private void copyAsTransactional(String from, String to) throws TException {
    try (TSocket socket = new TSocket("localhost", URI.create(metastore.uri()).getPort())) {
      socket.open();
      ThriftHiveMetastore.Client client =
          new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
      Table table = client.get_table_req(new GetTableRequest("shop", from)).getTable();
      table.setTableName(to);
      table.unsetId();
      table.setTableType("MANAGED_TABLE");
      table.getSd().unsetLocation();
      table.setParameters(Map.of("transactional", "true"));
      if (version == HiveVersion.HIVE_4_0) {
        CreateTableRequest request = new CreateTableRequest(table);
        request.setProcessorCapabilities(List.of("HIVEFULLACIDWRITE"));
        client.create_table_req(request);
      } else {
        client.create_table(table);
      }
    }
  }

  @Test
  void aManagedTableLiesWhereTheMetastoreChooses() throws IOException {
    ColumnDefinitions columns =
        new ColumnDefinitions(
            ORDERS, Map.of(), Map.of("ID", "STRING", "note", "varchar(9)"), List.of(), true);
    TableName name = new TableName("Fresh", "Managed");
    WritePlan plan =
        catalog.prepare(
            new TableDefinition(
                name,
                "",
                columns,
                Formats.PARQUET,
                null,
                List.of(),
                Ownership.MANAGED,
                Growth.FIXED,
                Map.of()));
    assertThat(plan.schema()).isEqualTo(Schema.parse("id string, note string"));
    Location target = new Storage(Map.of()).resolve(plan.table().location());
    catalog.registerWhole(
        name, Partitions.publish(target, plan.format(), plan.schema(), List.of(row("1", "a"))));
    assertThat(hive.run("select * from fresh.managed")).containsExactly(row("1", "a"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ";", "7"})
  void printedStatementsMakeTheTableThatTheCatalogWould(String delimiter) throws IOException {
    FileFormat format =
        delimiter.isEmpty()
            ? Formats.PARQUET
            : Formats.text(new TextLayout(delimiter, "\n", "", false, "", "\\N", "\\N"));
    Schema schema =
        new Schema(
            List.of(
                new Column("from", ColumnType.parse("int")),
                new Column("a`b", ColumnType.parse("string"))));
    TableName name = new TableName("table", "select" + delimiter.hashCode());
    TableDefinition wanted =
        new TableDefinition(
            name,
            AWKWARD,
            new ColumnDefinitions(schema, Map.of("from", AWKWARD), Map.of(), List.of(), false),
            format,
            location("it's here"),
            List.of("date"),
            Ownership.EXTERNAL,
            Growth.FIXED,
            Map.of());
    DdlPrinter printer = new DdlPrinter();
    HiveTable table = printer.prepare(wanted).table();
    printer.register(name, List.of("o'clock"), publish(wanted, "o'clock", List.of(row("1", null))));
    for (String statement : printer.statements()) {
      assertThat(statement).doesNotContain(";");
      hive.run(statement);
      hive.run(statement);
    }
    assertThat(catalog.find(name)).contains(table);
    String select = "select * from `table`." + name.table();
    assertThat(hive.run(select)).containsExactly(row("1", null, "o'clock"));
    hive.run("drop table `table`." + name.table());
    catalog.prepare(wanted);
    assertThat(catalog.find(name)).contains(table);
  }

  @Test
  void passesOverAMetastoreThatIsDownOrSilent() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<URI> dead =
          List.of(
              URI.create("thrift://localhost:" + Programs.freePort()),
              URI.create("thrift://localhost:" + silent.getLocalPort()));
      List<URI> all = Stream.concat(dead.stream(), Stream.of(URI.create(metastore.uri()))).toList();
      try (HiveCatalog third =
          HiveCatalog.connect(new MetastoreSite(all, null, Duration.ofSeconds(3)))) {
        assertThat(third.find(new TableName("absent", "absent"))).isEmpty();
      }
      assertThatThrownBy(
              () -> HiveCatalog.connect(new MetastoreSite(dead, null, Duration.ofMillis(200))))
          .hasMessageContainingAll(dead.get(0) + " (Connection refused)", "timed out");
    }
  }

  @Test
  void hiveDecodesEscapedLettersAndBase64ButNotSqoopsForms() throws IOException {
    Files.writeString(
        files.resolve("part-0"), "a\\nb\\r\\\\n\\,,AP9/,true\nsplit\\\nhere,00 ff 7f,1\n");
    hive.run(
        "create external table raw (s string, b binary, f boolean) row format delimited fields"
            + " terminated by ',' escaped by '\\\\' location 'file:"
            + files
            + "'");
    List<List<String>> rows = hive.run("select * from raw");
    assertThat(rows)
        .hasSize(3)
        .startsWith(row("a\nb\r\\n,", "00FF7F", "true"), row("split\\", null, null));
    assertThat(rows.get(2).get(1)).isNotEqualTo("00FF7F");
    assertThat(rows.get(2).get(2)).isNull();
  }

  private TableDefinition wanted(String table, Schema schema, FileFormat format) {
    return new TableDefinition(
        new TableName("shop", table),
        "",
        ColumnDefinitions.of(schema),
        format,
        location(table),
        List.of("dt"),
        Ownership.EXTERNAL,
        Growth.FOLLOW_SOURCE,
        Map.of());
  }

  private Location location(String name) {
    return new Storage(Map.of()).resolve(files.resolve(name).toString());
  }

  private static Partition publish(TableDefinition wanted, String value, List<List<String>> rows)
      throws IOException {
    WritePlan plan = catalog.plan(wanted);
    return Partitions.publish(
        wanted
            .location()
            .child(PartitionValues.directoryName(wanted.partitionColumns().get(0), value)),
        plan.format(),
        plan.schema(),
        rows);
  }

  @Override
  protected Catalog catalog() {
    return catalog;
  }
}

package dev.ladle.it.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HCatalogIT {
  @AutoClose private static SqlSession hive;
  @AutoClose private static Metastore metastore;

  @TempDir Path directory;
  private TestDatabase database;

  @BeforeAll
  static void start() throws IOException {
    metastore = Metastore.start(HiveVersion.HIVE_3_1);
    hive = SqlSession.hive(metastore, ZoneId.of("UTC"));
  }

  @BeforeEach
  void createOrders() throws Exception {
    database =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE orders (id SMALLINT PRIMARY KEY, city VARCHAR(20), amount DECIMAL(20,2), changed DATETIME);
                INSERT INTO orders VALUES (1, 'Oslo', 123456789012345678.91, '2024-03-01 10:00:00'), (2, 'a/b', NULL, NULL), (3, NULL, 3, NULL), (4, 'Oslo', 4, NULL);
                CREATE TABLE back LIKE orders\
                """);
    // Hive's default place outlives the test, and a later run would find these tables' files there.
    hive.run(
        "create database "
            + database.name()
            + " location 'file:"
            + directory.resolve("database")
            + "'");
    hive.run("use " + database.name());
  }

  private Ladle.Run ladle(String tool, String options, Object... more) {
    return Ladle.runWith(
        metastore.site().environment(),
        tool,
        database.login(),
        "--hcatalog-database",
        database.name(),
        "--hcatalog-table",
        "t",
        List.of(options.split(" ", -1)),
        List.of(more));
  }

  private static List<String> select(String columns) throws IOException {
    return hive.run("select " + columns + " from t").stream()
        .map(
            row ->
                row.stream().map(value -> requireNonNullElse(value, "NULL")).collect(joining("|")))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"textfile", "parquet", "orc", "avro"})
  void fillsStaticAndDynamicPartitionsAndExportsThem(String format) throws Exception {
    hive.run(
        "create table t (changed timestamp, audit string, id bigint, amount decimal(20,2))"
            + " partitioned by (city string, ds string) stored as "
            + format);
    ladle("import", "--table orders --hcatalog-partition-keys ds --hcatalog-partition-values d1")
        .succeeded();
    ladle(
            "import",
            "--table orders --where id=4 --hcatalog-partition-keys ds,city"
                + " --hcatalog-partition-values d2,Rome")
        .succeeded();
    assertThat(select("id, amount + 0.00, hour(changed), audit, ds"))
        .contains("1|123456789012345678.91|10|NULL|d1", "2|NULL|NULL|NULL|d1")
        .hasSize(5);
    assertThat(hive.run("show partitions t").toString())
        .contains(
            "city=Oslo/ds=d1",
            "city=a%2Fb/ds=d1",
            "city=__HIVE_DEFAULT_PARTITION__/ds=d1",
            "city=Rome/ds=d2");
    ladle("export", "--table back --hcatalog-partition-keys ds --hcatalog-partition-values d1")
        .succeeded();
    assertThat(database.rows("SELECT * FROM back"))
        .isEqualTo(database.rows("SELECT * FROM orders"));
    ladle(
            "export",
            "--table back --update-key id --columns id,city --hive-partition-key ds"
                + " --hive-partition-value d2")
        .succeeded();
    assertThat(database.rows("SELECT city FROM back WHERE id = 4")).containsExactly("Rome");
    ladle("import", "--table orders").refused("partition column ds has no value");
  }

  @Test
  void createsATableWithSqoopsTypesAndReplacesIt() throws Exception {
    ladle("import", "--table orders").refused("--create-hcatalog-table");
    assertThat(ladle("import", "--table orders --create-hcatalog-table").succeeded().err())
        .contains("The new table is ORC");
    assertThat(hive.run("describe extended t").toString())
        .contains("OrcSerde", "varchar(20)", "name:id, type:int", "name:changed, type:string");
    ladle("import", "--table orders --where id=1").succeeded();
    assertThat(select("id, changed"))
        .startsWith("1|2024-03-01 10:00:00.0", "1|2024-03-01 10:00:00.0")
        .hasSize(5);
    ladle("import", "--table orders --create-hcatalog-table").refused("already exists");
    for (String stanza :
        List.of(
            "STORED AS orcfile TBLPROPERTIES (\"orc.compress\"=\"ZLIB\")",
            "row format delimited fields terminated by '\\t' stored as textfile;",
            "stored as parquet location 'file:" + directory.resolve("t") + "'")) {
      ladle(
              "import",
              "--table orders --where id<3 --drop-and-create-hcatalog-table"
                  + " --hcatalog-storage-stanza",
              stanza)
          .succeeded();
      assertThat(select("id, city")).containsExactly("1|Oslo", "2|a/b");
    }
    ladle(
            "import",
            "--table orders --drop-and-create-hcatalog-table --hcatalog-storage-stanza",
            "stored as rcfile")
        .misused("rcfile", "ORC");
    ladle(
            "import",
            "--table orders --drop-and-create-hcatalog-table --hcatalog-storage-stanza",
            "clustered by (id) into 2 buckets")
        .misused("clustered by");
    assertThat(select("id")).hasSize(2);
  }

  @Test
  void aScriptMayDeleteAPartitionsFilesFirst() throws Exception {
    hive.run(
        "create external table t (id int) partitioned by (ds string) stored as orc location 'file:"
            + directory
            + "'");
    String options =
        "--table orders --columns id --hcatalog-partition-keys ds --hcatalog-partition-values d";
    ladle("import", options).succeeded();
    Programs.delete(directory.resolve("ds=d"));
    assertThat(ladle("export", "--table back --columns id").succeeded().out()).contains("0 rows");
    ladle("import", options).succeeded();
    assertThat(select("id")).hasSize(4);
    ladle("export", "--table back").refused("lacks the columns city");
  }
}

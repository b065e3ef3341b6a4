package dev.ladle.it.cluster;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sqoop's Hive options, with what real Hive then selects as the judge. */
class HiveImportIT {
  private static Metastore metastore;
  private static SqlSession hive;

  @TempDir Path directory;
  private TestDatabase database;
  private String table;

  @BeforeAll
  static void start() throws IOException {
    metastore = Metastore.start(HiveVersion.HIVE_2_3);
    hive = SqlSession.hive(metastore, ZoneId.of("Asia/Shanghai"));
  }

  @AfterAll
  static void stop() throws IOException {
    hive.close();
    metastore.close();
  }

  @BeforeEach
  void createOrders() throws Exception {
    database =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE orders (id INT PRIMARY KEY, city VARCHAR(20), amount DECIMAL(8,2), paid TINYINT(1), changed DATETIME);
                INSERT INTO orders VALUES (1, '上海, 浦东', 1.50, 1, '2024-03-01 10:00:00'), (2, NULL, NULL, NULL, '2024-03-02 10:00:00')\
                """);
    table = database.name() + ".orders";
  }

  private Ladle.Run ladle(String tool, String options, Object... more) {
    return Ladle.runWith(
        metastore.site().environment(),
        tool,
        database.login(),
        "--hive-database",
        database.name(),
        "--time-zone",
        "Asia/Shanghai",
        List.of(options.split(" ", -1)),
        List.of(more));
  }

  private Ladle.Run load(String options, Object... more) {
    return ladle("import", "--hive-import --table orders " + options, more);
  }

  private List<String> select(String columns) throws IOException {
    return hive.run("SELECT " + columns + " FROM " + table).stream()
        .map(
            row ->
                String.join(
                    "|", row.stream().map(value -> requireNonNullElse(value, "NULL")).toList()))
        .sorted()
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--as-textfile", "--as-parquetfile", "--escaped-by \\\\ --fields-terminated-by ,"})
  void createsAppendsMergesAndOverwrites(String format) throws Exception {
    load(format + " --where id=1 --create-hive-table").succeeded();
    load(format + " --create-hive-table").refused("already exists");
    // That directory is only Sqoop's staging area, so the table's rows stay.
    load(format + " --where id=2 --delete-target-dir --target-dir", directory.resolve("unused"))
        .succeeded();
    assertThat(select("id, city, amount + 1, CAST(paid AS int), CAST(changed AS string)"))
        .containsExactly(
            "1|上海, 浦东|2.5|1|2024-03-01 10:00:00", "2|NULL|NULL|NULL|2024-03-02 10:00:00");

    database.execute(
        "UPDATE orders SET city = 'Oslo'; INSERT INTO orders (id, changed) VALUES (3,"
            + " '2024-03-03')");
    load(format
            + " --incremental lastmodified --check-column changed --last-value 2024-03-02"
            + " --merge-key id")
        .succeeded();
    assertThat(select("id, city")).containsExactly("1|上海, 浦东", "2|Oslo", "3|NULL");

    load(format + " --where id=3 --hive-overwrite").succeeded();
    assertThat(select("id")).containsExactly("3");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void fillsThePartitionsOfAnExternalTable() throws Exception {
    String options =
        "--map-column-hive amount=DECIMAL(12%2C2),changed=STRING --external-table-dir "
            + directory
            + " --hive-partition-key dt";
    ladle("create-hive-table", "--table orders " + options).succeeded();
    assertThat(hive.run("DESCRIBE " + table).toString()).contains("decimal(12,2)");

    load(options + " --hive-partition-value a/b --where id=1").succeeded();
    load(options + " --hive-partition-value 2024-03-02").succeeded();
    load(options
            + " --hive-partition-value 2024-03-02 --hive-overwrite --dt 2024-03-02 --check-column"
            + " changed")
        .succeeded();

    assertThat(select("id, changed, dt"))
        .containsExactly("1|2024-03-01 10:00:00.0|a/b", "2|2024-03-02 10:00:00.0|2024-03-02");

    hive.run("ALTER TABLE " + table + " DROP PARTITION (dt = '2024-03-02')");
    load(options + " --hive-partition-value 2024-03-02")
        .refused("is no partition", "--hive-overwrite");
    load(
            options
                + " --hive-partition-value 2024-03-02 --where id=1 --delete-target-dir"
                + " --target-dir",
            directory.resolve("dt=2024-03-02"))
        .succeeded();
    assertThat(select("id, dt")).containsExactly("1|2024-03-02", "1|a/b");
  }

  @Test
  void writesWhatTheUsersOwnTableReads() throws Exception {
    hive.run("CREATE DATABASE " + database.name());
    hive.run(
        "CREATE EXTERNAL TABLE "
            + table
            + " (city varchar(20), id bigint, paid tinyint, changed string, amount double) ROW"
            + " FORMAT DELIMITED FIELDS TERMINATED BY '\\t' NULL DEFINED AS 'nil' LOCATION 'file:"
            + directory.resolve("t")
            + "'");
    Files.writeString(directory.resolve("t/000000_0"), "Bern\t0\t0\tnil\t2.5\n");
    database.execute("UPDATE orders SET city = 'a\\tb\\nc' WHERE id = 1");

    load("--as-parquetfile --hive-drop-import-delims --incremental lastmodified --check-column"
            + " changed")
        .succeeded();

    assertThat(select("*"))
        .containsExactly(
            "Bern|0|0|NULL|2.5",
            "NULL|2|NULL|2024-03-02 10:00:00.0|NULL",
            "abc|1|1|2024-03-01 10:00:00.0|1.5");
    load("--columns id").refused("go by position", "id is in another place");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TEXTFILE", "PARQUET", "ORC"})
  void fillsATableWithOtherNamesByPosition(String format) throws Exception {
    hive.run("CREATE DATABASE " + database.name());
    hive.run(
        "CREATE TABLE "
            + table
            + " (id int, town varchar(6), total double, loaded timestamp) STORED AS "
            + format);
    assertThat(load("--columns id,city,amount").succeeded().err())
        .contains("town gets city, total gets amount, loaded gets NULL");
    assertThat(select("*")).containsExactly("1|上海, 浦东|1.5|NULL", "2|NULL|NULL|NULL");
    database.execute("UPDATE orders SET city = 'Seven c' WHERE id = 2");
    load("--columns id,city,amount").refused("town", "7 characters");
    load("-m 1").refused("lacks the source's columns");
    assertThat(select("id")).hasSize(2);
  }

  @Test
  void aDayBecomesAPartitionThatARetryReplaces() throws Exception {
    for (String day : List.of("2024-03-01", "2024-03-02", "2024-03-02")) {
      load("--check-column changed --dt " + day).succeeded();
    }
    assertThat(select("id, dt")).containsExactly("1|2024-03-01", "2|2024-03-02");
    table += "_plain";
    load("--hive-table " + table + " --where 0").succeeded();
    load("--hive-table " + table + " --check-column changed --dt 2024-03-01").succeeded();
    load("--hive-table " + table + " --check-column changed --dt 2024-03-01")
        .refused("would double its rows");
    assertThat(select("id")).containsExactly("1");
  }

  @Test
  void hiveShowsANumberThatStandsForNull() throws Exception {
    load("--columns id,city,amount,changed --null-non-string 0").succeeded();
    assertThat(select("id, city, CAST(amount AS double)"))
        .containsExactly("1|上海, 浦东|1.5", "2|NULL|0.0");
  }

  @Test
  void aDryRunCreatesNoTableAndNoSecondTableSharesADirectory() throws Exception {
    assertThat(load("--dry-run --external-table-dir " + directory).succeeded().out())
        .contains("create the table " + table);
    assertThat(directory).isEmptyDirectory();
    load("--create-hive-table --external-table-dir " + directory).succeeded();
    load("--hive-table second --external-table-dir " + directory).refused("overlap", table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TEXTFILE", "PARQUET"})
  void fillsTheTypesThatSqoopDeclaredWhileTheValuesFit(String format) throws Exception {
    database.execute(
        "ALTER TABLE orders MODIFY id BIGINT UNSIGNED, ADD tier TINYINT UNSIGNED DEFAULT 7");
    hive.run("CREATE DATABASE " + database.name());
    hive.run(
        "CREATE TABLE " + table + " (id bigint, paid boolean, tier tinyint) STORED AS " + format);

    load("--columns id,paid,tier").succeeded();
    database.execute("UPDATE orders SET tier = 200");
    load("--columns id,paid,tier").refused("tier holds '200'");

    assertThat(select("*")).containsExactly("1|true|7", "2|NULL|7");
  }

  @Test
  void importsAllTablesAndQueries() throws Exception {
    ladle("import-all-tables", "--hive-import").succeeded();
    assertThat(select("id")).containsExactly("1", "2");

    ladle(
            "import",
            "--hive-import --hive-table twice -m 1 --query",
            "SELECT id * 2 AS n FROM orders WHERE $CONDITIONS")
        .succeeded();
    table = database.name() + ".twice";
    assertThat(select("n")).containsExactly("2", "4");
  }
}

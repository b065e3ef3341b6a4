package dev.ladle.it.imports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.tables.directory.ManifestJson;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.servers.Programs;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportIT extends Shop {
  @Test
  void writesAtMostOneTextFileForEachReader() throws Exception {
    JsonObject json = load("--table orders -m 2 --json").succeeded().json();

    assertThat(Output.names(out)).containsExactly("part-m-00000", "part-m-00001");
    assertThat(Output.lines(out)).isEqualTo(ORDERS);
    assertThat(out.resolve("_SUCCESS")).isEmptyFile();
    assertThat(json.getAsJsonObject("target").get("rows").getAsInt()).isEqualTo(4);
    assertThat(json.get("nextLastValue").isJsonNull()).isTrue();
  }

  @Test
  void packsParquetByBytesAndRecordsItsOrder() throws Exception {
    load("--table orders -m 16 --as-parquetfile --map-column-java id=Long").succeeded();

    assertThat(Output.names(out)).hasSize(1);
    assertThat(Duck.rows(out, "SELECT id, typeof(id), city FROM t WHERE id > 2"))
        .containsExactly("3|BIGINT|Pune", "4|BIGINT|NULL");
    assertThat(ManifestJson.read(new LocalLocation(out)).orElseThrow().sortedBy())
        .containsExactly("id");
  }

  @Test
  void compressesText() throws Exception {
    load("--table orders -m 1 -z").succeeded();

    try (InputStream in =
        new GZIPInputStream(Files.newInputStream(out.resolve("part-m-00000.gz")))) {
      assertThat(new String(in.readAllBytes(), UTF_8).lines()).isEqualTo(ORDERS);
    }
  }

  @Test
  void readsExactlyOneDay() throws Exception {
    Ladle.run(
            "import",
            database.login(),
            "--warehouse-dir",
            directory,
            Output.words("--table orders --dt 2024-03-01 --check-column changed"))
        .succeeded();

    assertThat(Output.lines(directory.resolve("orders/dt=2024-03-01")))
        .isEqualTo(ORDERS.subList(0, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"at", "millis --check-unit millis"})
  void cutsTheDayInTheChosenZone(String column) throws Exception {
    database.execute(
        """
        SET time_zone = '+08:00'; CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP(3) NULL, millis BIGINT);
        INSERT INTO t (id, at) VALUES (1, '2024-02-29 23:59:59.999'), (2, '2024-03-01 00:00:00'),
          (3, '2024-03-01 23:59:59.999'), (4, '2024-03-02 00:00:00');
        UPDATE t SET millis = UNIX_TIMESTAMP(at) * 1000\
        """);

    load("--table t --columns id,at --time-zone Asia/Shanghai --dt 2024-03-01 --check-column "
            + column)
        .succeeded();

    assertThat(Output.lines(out))
        .containsExactly("2,2024-03-01 00:00:00.0", "3,2024-03-01 23:59:59.999");
  }

  @Test
  void warnsOfTheSecondThatTwoDaysShare() throws Exception {
    String options =
        "--table orders --delete-target-dir --incremental lastmodified --check-column changed"
            + " --last-value 2024-03-01~23:59:59";

    assertThat(load(options).succeeded().err()).contains("23:59:59", "twice");
    assertThat(ids()).containsExactly("2", "3", "4");
    assertThat(load(options + ".999").succeeded().err()).isEmpty();
    assertThat(ids()).containsExactly("3", "4");
  }

  @Test
  void theNextLastValueLosesNothingAndRepeatsNothing() throws Exception {
    String options = "--table orders --append --incremental lastmodified --check-column changed";
    database.execute(
        "INSERT INTO orders VALUES (5, 'Rome', NOW()), (6, 'Bern', NOW() + INTERVAL 1 SECOND)");
    String printed =
        load(options).succeeded().out().replaceFirst("(?s).*\n  --last-value (.*)\n", "$1");
    assertThat(printed).matches("[-\\d]{10} [:\\d]{8}\\.0");

    database.execute("DO SLEEP(2)");
    load(options + " --last-value " + printed.replace(' ', '~')).succeeded();

    assertThat(ids()).containsExactly("1", "2", "3", "4", "5", "6");
  }

  @Test
  void aDateColumnKeepsTheExactLowerBoundAndRereadsToday() throws Exception {
    database.execute(
        "ALTER TABLE orders MODIFY changed DATE; UPDATE orders SET changed = '2024-03-01' WHERE id"
            + " = 2");

    Ladle.Run run =
        load("--table orders --incremental lastmodified --check-column changed --last-value"
                + " 2024-03-01~23:59:59")
            .succeeded();

    assertThat(ids()).containsExactly("3", "4");
    assertThat(run.out()).endsWith(" 00:00:00.0\n");
  }

  @ParameterizedTest
  @CsvSource({
    "BIGINT UNSIGNED, 18446744073709551614, 18446744073709551615",
    "FLOAT, 1234567, 1234568",
    "'DECIMAL(30,2)', -0.02, -0.01",
    "DATETIME(6), 2024-03-01 00:00:00.000001, 2024-03-01 00:00:00.000002",
    "DATE, 2024-02-29, 2024-03-01"
  })
  void appendGoesOnFromExactlyTheGreatestValue(String type, String first, String second)
      throws Exception {
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n "
            + type
            + "); INSERT INTO t VALUES (1, '"
            + first
            + "'), (9, NULL)");
    String options = "--table t --incremental append --check-column n --json";
    Ladle.Run run = load(options).succeeded();
    assertThat(run.err()).contains("n is NULL in 1 row");

    database.execute("INSERT INTO t VALUES (2, '" + second + "')");
    load(options
            + " --last-value "
            + run.json().get("nextLastValue").getAsString().replace(' ', '~'))
        .succeeded();

    assertThat(ids()).containsExactly("1", "2");
  }

  @Test
  void appendReadsAStampOnlyOnceNoFurtherRowCanGetIt() throws Exception {
    database.execute("INSERT INTO orders VALUES (5, 'Rome', NOW() + INTERVAL 1 SECOND)");

    load("--table orders --incremental append --check-column changed").succeeded();

    assertThat(database.rows("SELECT NOW() > MAX(changed) FROM orders")).containsExactly("1");
    assertThat(ids()).contains("5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DATE", "DATETIME"})
  void appendWarnsOfAGreatestStampThatIsStillToCome(String type) throws Exception {
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, at "
            + type
            + "); INSERT INTO t VALUES (1, NOW() + INTERVAL 1 HOUR)");

    assertThat(load("--table t --incremental append --check-column at").succeeded().err())
        .contains("clock has not passed");
  }

  @Test
  void appendWarnsOfACounterThatHasFallenBack() {
    String options =
        "--table orders --where id<3 --incremental append --check-column id --last-value ";

    assertThat(load(options + 4).succeeded().err()).isEmpty();
    assertThat(load(options + 900).succeeded().err()).contains("id reaches only 4", "900");
  }

  @Test
  void aWindowIsNotLaidOverAQueryThatIsCutShortOrGrouped() {
    String window =
        " -m 1 --incremental append --check-column id --last-value 2 --query"
            + " SELECT~id~FROM~orders~WHERE~";

    load(window + "($CONDITIONS)~limit~2").misused("LIMIT");
    assertThat(load(window + "$CONDITIONS~GROUP~BY~id").succeeded().err()).contains("GROUP BY");
    assertThat(
            load(window + "$CONDITIONS~AND~city~<>~'limit~1'~AND~id~>~(SELECT~1~LIMIT~1)")
                .succeeded()
                .err())
        .isEmpty();
  }

  @Test
  void takesATablesNameAsScriptsWithADriverWriteIt() throws Exception {
    database.execute("CREATE TABLE `a.b` AS SELECT 7 AS id");

    for (String name :
        List.of("`orders`", database.name() + ".orders", "`" + database.name() + "`.`orders`")) {
      load("--driver com.mysql.jdbc.Driver --delete-target-dir --table " + name).succeeded();
      assertThat(Output.lines(out)).isEqualTo(ORDERS);
    }
    load("--delete-target-dir --table a.b").succeeded();
    assertThat(ids()).containsExactly("7");
  }

  @Test
  void takesALastCommaAndATimeInDigitsAlone() throws Exception {
    load("--table orders --columns id,city, --incremental lastmodified --check-column changed"
            + " --last-value 20240302000001")
        .succeeded();

    assertThat(Output.lines(out)).containsExactly("4,null");
  }

  @Test
  void oneReaderNeedsNoSplitColumn() throws Exception {
    assertThat(load("--table orders --split-by nope -m 1").succeeded().err())
        .contains("--split-by names nope");
    assertThat(Output.lines(out)).isEqualTo(ORDERS);
  }

  @Test
  void warnsOfADelimiterThatSqoopCutShort() {
    assertThat(load("--table orders --fields-terminated-by ||").succeeded().err())
        .contains("Sqoop wrote only '|'");
  }

  @Test
  void anIncrementalQueryNamesItsColumnsWithTheirTable() throws Exception {
    Ladle.Run run =
        load("--query SELECT~o.id,~o.city~FROM~orders~o~WHERE~o.id~<~4~AND~$CONDITIONS --split-by"
                + " o.id --incremental append --check-column `o`.`id` --last-value 1 --validate")
            .succeeded();

    assertThat(Output.lines(out)).containsExactly("2,Lima", "3,Pune");
    assertThat(run.out()).endsWith("--last-value 3\n");
    assertThat(run.err()).contains("Validated");
  }

  @Test
  void aFailedValidationPublishesNothing() throws Exception {
    // Each call finds one row more, as when rows arrive during the read.
    database.execute(
        """
        CREATE TABLE calls (n INT) ENGINE = MyISAM;
        CREATE FUNCTION calls() RETURNS INT NO SQL BEGIN INSERT INTO calls VALUES (1); RETURN (SELECT COUNT(*) FROM calls); END;
        CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)\
        """);

    load("--table t --where calls()~=~1 -m 1 --validate")
        .refused("Validation failed", "nothing was published");

    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"id --split-limit 1", "changed --split-limit 3600", "stamp --split-limit 86400"})
  void limitedSplitsStillReadEachRowOnce(String split) throws Exception {
    database.execute(
        "ALTER TABLE orders ADD stamp TIMESTAMP NULL; UPDATE orders SET stamp = changed; INSERT"
            + " INTO orders (id) VALUES (9)");

    load("--table orders -m 2 --split-by " + split).succeeded();

    assertThat(ids()).containsExactly("1", "2", "3", "4", "9");
    assertThat(Output.names(out)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FLOAT", "BIGINT UNSIGNED", "VARBINARY(9)", "VARCHAR(9)"})
  void aBoundaryQueryKeepsBothEndsAndTellsOfNulls(String type) throws Exception {
    database.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, s "
            + type
            + "); INSERT INTO t VALUES (1, '1234567'), (2, '7654321'), (3, NULL)");

    Ladle.Run run =
        load("--table t --split-by s --boundary-query SELECT~MIN(s),~MAX(s)~FROM~t").succeeded();

    assertThat(ids()).containsExactly("1", "2");
    assertThat(run.err()).contains("leaves out 1 row");
  }

  @Test
  void warnsOfASplitColumnThatCanChange() {
    assertThat(load("--table orders --split-by changed -m 2").succeeded().err())
        .contains("--consistent");
    assertThat(
            load("--table orders --split-by changed -m 2 --consistent --delete-target-dir")
                .succeeded()
                .err())
        .isEmpty();
  }

  @Test
  void writesBrokenRowsOnlyOnRequestAndNeverReadsThemBack() throws Exception {
    database.execute(
        "UPDATE orders SET city = 'a,b' WHERE id = 1; UPDATE orders SET city = 'null' WHERE id ="
            + " 2");
    load("--table orders").refused("city", "--allow-broken-rows");

    Ladle.Run run = load("--table orders --allow-broken-rows").succeeded();

    assertThat(Output.lines(out)).contains("1,a,b,2024-03-01 00:00:00.0");
    assertThat(run.err()).contains("spelled like the NULL marker");
    Ladle.run("cat", out).refused("--allow-broken-rows");
  }

  @Test
  void keepsAFieldTerminatorThatIsEscapedAnyway() throws Exception {
    database.execute("UPDATE orders SET city = 'a,b\\nc' WHERE id = 1");

    load("--table orders --columns city --where id=1 --escaped-by \\\\ --hive-delims-replacement _")
        .succeeded();

    assertThat(Output.lines(out)).containsExactly("a\\,b_c");
  }

  @Test
  void mapsColumnsToJavaTypes() throws Exception {
    load("--table orders --where id=2 --map-column-java"
            + " id=java.math.BigDecimal,changed=java.sql.Date")
        .succeeded();

    assertThat(Output.lines(out)).containsExactly("2,Lima,2024-03-01");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --table missing | 1 | --table
          --table orders --columns id,nope | 1 | Choose from: id, city, changed
          --table orders --split-by nope | 1 | --split-by
          --table orders --where nope=1 | 1 | --where
          --table orders --dt 2024-03-01 --check-column city | 1 | DATETIME
          --table orders --dt 2024-03-01 --check-column id | 1 | --check-unit
          --table orders --dt 2999-01-01 --check-column changed | 1 | has not begun
          --table orders --incremental append --check-column city | 1 | a number or a date
          --table orders --incremental lastmodified --check-column changed --merge-key nope | 1 | --merge-key
          --table orders --boundary-query SELECT~1 | 1 | two values
          --table orders --split-by city --split-limit 5 | 1 | --split-limit
          --table orders --split-by changed --split-limit 1 | 1 | 100,000 splits
          --table orders --map-column-java nope=String | 1 | --map-column-java
          --table orders --map-column-java city=Integer | 1 | cannot be stored as int
          --table orders --incremental append --check-column id --last-value 1~OR~1 | 2 | not a number
          --table orders --incremental lastmodified --check-column changed --last-value 2024-02-31 | 2 | not a time
          -m 1 | 2 | exactly one of --table and --query
          --table orders --query SELECT~$CONDITIONS | 2 | exactly one of --table and --query
          --query SELECT~1~WHERE~ -m 1 | 2 | $CONDITIONS
          --query SELECT~1~WHERE~$CONDITIONS | 2 | --split-by
          --table orders --warehouse-dir w | 2 | --warehouse-dir
          --table orders --append --delete-target-dir | 2 | --append
          --table orders --incremental append --check-column id --delete-target-dir | 2 | --incremental append
          --table orders --incremental append | 2 | --check-column
          --table orders --check-column id | 2 | --incremental
          --table orders --dt 2024-03-01 --incremental append --check-column id | 2 | --dt
          --table orders --hive-drop-import-delims --hive-delims-replacement _ | 2 | only one
          --table orders --external-table-dir x | 2 | --hive-import
          --table orders --hive-import --hive-partition-key dt | 2 | --hive-partition-value
          --table orders --map-column-java id=Banana | 2 | Banana
          --table orders --fields-terminated-by \\x01 | 2 | octal
          --table orders --as-sequencefile | 2 | --as-parquetfile
          --table orders --hcatalog-table t | 2 | Leave out --target-dir
          --table orders --hbase-table t | 2 | HBase
          --table orders --accumulo-table t | 2 | Accumulo
          --table orders --bindir --append | 2 | --bindir needs a value
          --table orders --colums id | 2 | The nearest is --columns
          """)
  void refusesAndChangesNothing(String options, int exitCode, String words) {
    assertThat(load(options).exited(exitCode).err()).contains(words).doesNotContain("\tat ");

    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void refusesABadServerOrTarget() throws Exception {
    List<Object> rest = List.of("--table", "orders", "--target-dir", out);
    Ladle.run("import", database.login(), "--password", "wrong", rest).refused("refused the login");
    Ladle.run(
            "import", "--connect", "jdbc:mysql://127.0.0.1:" + Programs.freePort() + "/shop", rest)
        .refused("Cannot reach MySQL");
    Ladle.run("import", "--connect", "mysql://127.0.0.1/shop", rest).misused("not a JDBC URL");
    assertThat(directory).isEmptyDirectory();

    Files.writeString(out.getParent(), "a file");
    load("--table orders").refused("Cannot write to");
  }

  @Test
  void leavesAnExistingTargetAlone() throws Exception {
    load("--table orders").succeeded();
    Map<String, String> before = Output.tree(directory);

    load("--table orders").refused("--delete-target-dir");
    load("--table orders --incremental lastmodified --check-column changed")
        .refused("--merge-key", "--append");
    load("--table orders --delete-target-dir --fields-terminated-by O").refused("Oslo");

    assertThat(Output.tree(directory)).isEqualTo(before);
  }

  @Test
  void importsAllTablesButTheExcluded() throws Exception {
    database.execute(
        "CREATE TABLE audit (n INT); CREATE VIEW north AS SELECT city FROM orders WHERE id = 1;"
            + " CREATE TABLE zero (n INT)");
    List<Object> command = List.of("import-all-tables", database.login(), "--warehouse-dir", out);

    assertThat(Ladle.run(command, "--exclude-tables", "audit,Zero").succeeded().err())
        .contains("'Zero'");

    assertThat(Output.names(out)).containsExactly("north", "orders", "zero");
    assertThat(Output.lines(out.resolve("north"))).containsExactly("Oslo");
    assertThat(Output.lines(out.resolve("orders"))).isEqualTo(ORDERS);
    Ladle.run(command)
        .refused("Stopped at the table north", "--warehouse-dir", "--exclude-tables: audit");
  }
}

package dev.ladle.it.mysql;

import static java.lang.String.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values arrive exactly, as DuckDB reads them. */
class ValuesIT {
  private static final String TIMES =
      "SELECT dt::VARCHAR, dt6::VARCHAR, ts6::VARCHAR FROM t WHERE id IN (2, 3) ORDER BY id";
  private static TestDatabase database;
  @TempDir Path root;

  @BeforeAll
  static void createTables() throws Exception {
    database = Tables.everyType();
  }

  /** Each column's type, then its values in the order of the ids. The last row is all NULL. */
  private static final String EVERY_TYPE =
      """
      ti TINYINT -128|127|0
      tu SMALLINT 0|255|1
      t1 TINYINT 0|1|1
      si SMALLINT -32768|32767|-1
      su INTEGER 0|65535|1
      mi INTEGER -8388608|8388607|-1
      mu INTEGER 0|16777215|1
      i INTEGER -2147483648|2147483647|-1
      iu BIGINT 0|4294967295|1
      bi BIGINT -9223372036854775808|9223372036854775807|9007199254740993
      bu DECIMAL(20,0) 0|18446744073709551615|9007199254740993
      zf BIGINT 0|42|1
      y SMALLINT 0|2155|1901
      b1 BOOLEAN false|true|true
      b9 SMALLINT 0|511|256
      b64 DECIMAL(20,0) 0|18446744073709551615|9223372036854775808
      d5 DECIMAL(5,2) -999.99|999.99|0.00
      dz DECIMAL(6,2) 0.00|1.50|9999.99
      d0 DECIMAL(4,4) -.0001|.9999|.0000
      d38 DECIMAL(38,10) -9999999999999999999999999999.9999999999|\
      1234567890123456789012345678.0123456789|0.0000000000
      d65 VARCHAR -99999999999999999999999999999999999.999999999999999999999999999999|\
      12345678901234567890123456789012345.123456789012345678901234567890|\
      0.000000000000000000000000000000
      f FLOAT -1.1754944e-38|3.4028235e+38|1234567.0
      db DOUBLE -5e-324|1.7976931348623157e+308|0.1
      d DATE 0001-01-01|9999-12-31|2024-02-29
      dt TIMESTAMP 1000-01-01 00:00:00|9999-12-31 23:59:59|2024-03-10 02:30:00
      dt6 TIMESTAMP 1582-10-10 23:59:59.000001|2024-05-01 23:59:59.500001|1987-09-05 00:00:00
      ts TIMESTAMP WITH TIME ZONE 1970-01-01 00:00:01+00|2038-01-19 03:14:07+00|\
      2024-11-03 06:30:00+00
      ts6 TIMESTAMP WITH TIME ZONE 1970-01-01 00:00:01.000001+00|2024-11-03 05:30:00.25+00|\
      2024-11-03 06:30:00.25+00
      t VARCHAR -838:59:59|838:59:59|00:00:00
      t3 VARCHAR -00:00:00.001|25:00:00.120|07:08:09.000
      c VARCHAR |ab| a
      v VARCHAR |a,b "q" 's' \\ \n\r\t 勺😀 |?
      l1 VARCHAR |é€|a
      u16 VARCHAR |😀|a
      vb VARCHAR |Aa|a
      tx VARCHAR |NULL|a
      e VARCHAR z|1|a
      s VARCHAR |x,y|y
      j VARCHAR null|{"a": [1, "é"]}|"a"
      bn BLOB 000000|00FF00|616263
      vbn BLOB |005C0A2C27|616263
      bl BLOB |FF00FE|616263
      g BLOB 00000000010100000000000000000000000000000000000000|\
      000000000102000000020000000000000000000000000000000000000000000000\
      0000F03F000000000000F83F|000000000101000000000000000000F03F0000000000000040
      """;

  private static void assertEveryType(Path partition) throws SQLException {
    List<String> selects = new ArrayList<>();
    for (String column :
        Duck.rows(partition, "SELECT column_name, column_type FROM (DESCRIBE t) OFFSET 1")) {
      String name = column.substring(0, column.indexOf('|'));
      String value = column.endsWith("BLOB") ? "hex(r." + name + ")" : "r." + name + "::VARCHAR";
      selects.add(
          "'" + column.replace('|', ' ') + " ' || string_agg(" + value + ", '|' ORDER BY id)");
    }
    assertThat(
            Duck.rows(
                partition,
                "SELECT concat_ws(chr(10), " + join(", ", selects) + "), count(*) FROM t r"))
        .containsExactly(EVERY_TYPE.strip() + "|4");
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeIsExact(Copier copier) throws Exception {
    Copier.Copy copy = copier.copy(root, database.login(), "--table", "every_type");
    copy.run().succeeded();
    assertEveryType(copy.partition());
  }

  @Test
  void aViewAndAQueryGiveWhatTheirTableGives() throws Exception {
    database.execute("CREATE VIEW seen AS SELECT * FROM every_type");
    for (List<String> source :
        List.of(
            List.of("--table", "seen"),
            List.of("--query", "SELECT * FROM every_type WHERE $CONDITIONS"))) {
      Copier.Copy copy = Copier.IMPORT.copy(root, database.login(), source, "--split-by", "id");
      copy.run().succeeded();
      assertEveryType(copy.partition());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"useCompression=false", "useCompression=true"})
  void valuesAtEachEdgeOfTheProtocolsLengthsAreWhole(String setting) throws Exception {
    TestDatabase own =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT, after INT);
                INSERT INTO t (id) VALUES
                  (0), (250), (251), (252), (65535), (65536), (16777215), (16777216);
                UPDATE t SET v = RIGHT(REPEAT('abcdefg', id DIV 7 + 1), id), after = -id
                """);
    String query = "SELECT id, length(v), right(v, 9), left(v, 9), after FROM t ORDER BY id";
    String url = own.url() + (own.url().contains("?") ? "&" : "?") + setting;
    assertThat(
            Copier.IMPORT
                .copy(root, "--connect", url, "--username", "root", "--table", "t")
                .rows(query))
        .isEqualTo(own.rows(query));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 7, 14, 15})
  void aNullIsFoundInEachColumnOnBothSidesOfAByteOfFlags(int width) throws Exception {
    List<String> names = IntStream.range(1, width).mapToObj(i -> "c" + i).toList();
    TestDatabase own =
        TestDatabase.create()
            .execute("CREATE TABLE t (id INT PRIMARY KEY, " + join(" INT, ", names) + " INT)");
    for (int id = 1; id < width; id++) {
      own.execute(
          "INSERT INTO t VALUES (%d, %s)"
              .formatted(id, join(", ", names).replaceAll("c(\\d+)", "NULLIF($1, id)")));
    }
    String query = "SELECT * FROM t ORDER BY id";
    assertThat(Copier.IMPORT.copy(root, own.login(), "--table", "t").rows(query))
        .isEqualTo(own.rows(query))
        .allMatch(row -> row.contains("NULL"));
  }

  @Test
  void aJvmThatStartsInAnotherZoneLocaleAndEncodingGivesTheSame() throws Exception {
    Ladle.start(
            Map.of(
                "LC_ALL",
                "C",
                "LADLE_OPTS",
                "-Duser.timezone=America/New_York -Duser.language=tr -Duser.country=TR"
                    + " -Dfile.encoding=ISO-8859-9"),
            Copier.SYNC.arguments(root, database.login(), "--table", "every_type"))
        .finish()
        .succeeded();
    assertEveryType(Copier.SYNC.partition(root));
  }

  @ParameterizedTest
  @CsvSource({
    "America/New_York, ar-EG, IMPORT",
    "Asia/Shanghai, th-TH-u-ca-buddhist-nu-thai, SYNC"
  })
  void eachEncodingOfTimesIgnoresTheJvm(String zone, String locale, Copier copier)
      throws Exception {
    TimeZone zoneBefore = TimeZone.getDefault();
    Locale localeBefore = Locale.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
    Locale.setDefault(Locale.forLanguageTag(locale));
    Map<String, Copier.Copy> copies = new HashMap<>();
    try {
      for (String encoding : List.of("int64", "int96", "string")) {
        copies.put(
            encoding,
            copier.copy(
                root,
                database.login(),
                "--table",
                "every_type",
                "--timestamps",
                encoding,
                "--time-zone",
                "+09:00"));
      }
      Ladle.run(
              "import",
              database.login(),
              "--table",
              "every_type",
              "--columns",
              "d5,f,d,dt,dt6,ts6,t3",
              "--where",
              "id = 3",
              "-m",
              1,
              "--target-dir",
              root.resolve("text"))
          .succeeded();
    } finally {
      TimeZone.setDefault(zoneBefore);
      Locale.setDefault(localeBefore);
    }
    assertThat(copies.get("int64").rows(TIMES))
        .containsExactly(
            "9999-12-31 23:59:59|2024-05-01 23:59:59.500001|2024-11-03 05:30:00.25+00",
            "2024-03-10 02:30:00|1987-09-05 00:00:00|2024-11-03 06:30:00.25+00");
    assertThat(copies.get("int96").rows(TIMES))
        .containsExactly(
            "9999-12-31 14:59:59|2024-05-01 14:59:59.500001|2024-11-03 05:30:00.25",
            "2024-03-09 17:30:00|1987-09-04 15:00:00|2024-11-03 06:30:00.25");
    assertThat(copies.get("string").rows(TIMES))
        .containsExactly(
            "9999-12-31 23:59:59|2024-05-01 23:59:59.500001|2024-11-03 14:30:00.250000",
            "2024-03-10 02:30:00|1987-09-05 00:00:00.000000|2024-11-03 15:30:00.250000");
    assertThat(root.resolve("text/part-m-00000"))
        .hasContent(
            "0.00,1234567.0,2024-02-29,2024-03-10 02:30:00.0,1987-09-05 00:00:00.0,2024-11-03"
                + " 06:30:00.25,07:08:09");
  }

  @ParameterizedTest
  @EnumSource
  void int96RefusesATimeThatTheClocksSkipped(Copier copier) throws Exception {
    Copier.Copy copy =
        copier.copy(
            root,
            database.login(),
            "--table",
            "every_type",
            "--timestamps",
            "int96",
            "--time-zone",
            "America/New_York");
    copy.run().refused("2024-03-10 02:30", "--timestamps string");
    assertThat(copy.partition()).doesNotExist();
  }

  @ParameterizedTest
  @EnumSource
  void zeroAndImpossibleDatesAreNullAndCounted(Copier copier) throws Exception {
    TestDatabase dates =
        TestDatabase.create()
            .execute(
                """
                SET sql_mode = 'ALLOW_INVALID_DATES';
                CREATE TABLE t (id INT PRIMARY KEY, d DATE NOT NULL, dt DATETIME NOT NULL,
                  ts TIMESTAMP NOT NULL DEFAULT 0);
                INSERT INTO t VALUES (1, '0000-00-00', '0000-00-00', 0),
                  (2, '2024-05-00', '2024-00-07 01:02:03', '2024-05-01'),
                  (3, '2024-02-31', '2024-02-31 01:02:03', '2024-05-01');
                """);
    Copier.Copy copy = copier.copy(root, dates.login(), "--table", "t");
    assertThat(copy.rows("SELECT count(*), count(d), count(dt), count(ts) FROM t"))
        .containsExactly("3|0|0|2");
    assertThat(copy.run().err()).contains("7 zero or impossible dates");
    assertThat(copy.manifest()).contains("\"invalidDates\": 7");
  }

  @Test
  void aTinyIntOfOneDigitKeepsItsNumberOrStopsTheRun() throws Exception {
    TestDatabase flags =
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, f TINYINT(1)); INSERT INTO t VALUES (1, 1),"
                    + " (2, 2)");
    for (Copier copier : Copier.values()) {
      assertThat(
              copier.copy(root, flags.login(), "--table", "t").rows("SELECT f FROM t ORDER BY id"))
          .containsExactly("1", "2");
    }
    Ladle.run("import", flags.login(), "--table", "t", "--target-dir", root.resolve("text"))
        .refused("holds 2", "tinyInt1isBit=false");
    Ladle.run(
            "import",
            flags.login(),
            "--query",
            "SELECT * FROM t WHERE id = 1 AND $CONDITIONS",
            "-m",
            1,
            "--target-dir",
            root.resolve("query"))
        .succeeded();
    assertThat(root.resolve("query/part-m-00000")).hasContent("1,true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", KEY (u)"})
  void twoInstantsOfTheRepeatedHourStayApartAndFallInOneWindowEach(String index) throws Exception {
    TestDatabase night =
        TestDatabase.create()
            .execute(
                "SET time_zone = '+00:00'; CREATE TABLE t (id INT PRIMARY KEY, u TIMESTAMP NULL"
                    + index
                    + ");INSERT INTO t VALUES (1, '2024-11-03 05:30:00'), (2, '2024-11-03"
                    + " 06:30:00')");
    List<String> login = Tables.loginInToronto(night);
    for (Copier copier : Copier.values()) {
      assertThat(
              copier.copy(root, login, "--table", "t").rows("SELECT u::VARCHAR FROM t ORDER BY id"))
          .containsExactly("2024-11-03 05:30:00+00", "2024-11-03 06:30:00+00");
    }
    // At -06:00, midnight falls between the two.
    for (int id = 1; id <= 2; id++) {
      assertThat(
              Copier.IMPORT
                  .copy(
                      root,
                      login,
                      "--table",
                      "t",
                      "--check-column",
                      "u",
                      "--time-zone",
                      "-06:00",
                      "--dt",
                      "2024-11-0" + (id + 1))
                  .rows("SELECT id FROM t"))
          .containsExactly(Integer.toString(id));
    }
  }

  @Test
  void settingsInTheUrlCannotChangeValuesOrDropRows() throws Exception {
    Copier.Copy copy =
        Copier.IMPORT.copy(
            root,
            "--username",
            "root",
            "--table",
            "every_type",
            "--connect",
            database.url()
                + "?maxRows=1&characterSetResults=latin1&useCursorFetch=true&serverTimezone=GMT%2B8&zeroDateTimeBehavior=convertToNull&useUnicode=true&characterEncoding=gbk"
                + "&yearIsDateType=true&padCharsWithSpace=true&sessionVariables=sql_select_limit=1");
    copy.run().succeeded();
    assertEveryType(copy.partition());
  }
}

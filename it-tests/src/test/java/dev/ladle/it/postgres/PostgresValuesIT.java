package dev.ladle.it.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DuckDB reads each type's edge values back. */
class PostgresValuesIT {
  @TempDir Path root;

  private Warehouse tableOf(String type, String values) throws Exception {
    return new Warehouse(
        Servers.newPostgresDatabase()
            .execute(
                "CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN cents AS numeric(8,2); CREATE DOMAIN price AS cents; CREATE TYPE pair AS (a int, b text); CREATE TABLE t (id serial PRIMARY KEY, v %s, u timestamp DEFAULT '2024-01-01'); INSERT INTO t (v) VALUES %s, (NULL)"
                    .formatted(
                        type,
                        Stream.of(values.split(" ; ", -1))
                            .map(value -> "($$" + value + "$$)")
                            .collect(joining(", ")))),
        root);
  }

  /** Without a fourth field, the values come back as they were written. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          smallint         | SMALLINT       | -32768 ; 32767 |
          integer          | INTEGER        | -2147483648 ; 2147483647 |
          bigint           | BIGINT         | -9223372036854775808 ; 9223372036854775807 |
          oid              | BIGINT         | 0 ; 4294967295 |
          boolean          | BOOLEAN        | true ; false |
          real             | FLOAT          | 3.4028235e+38 ; 1e-45 ; nan ; -inf ; 0.1 |
          double precision | DOUBLE         | 1.7976931348623157e+308 ; 5e-324 ; nan ; inf ; 0.1 |
          numeric(10,2)    | DECIMAL(10,2)  | -99999999.99 ; 0.00 ; 0.01 ; 10000.00 |
          numeric(18,0)    | DECIMAL(18,0)  | 999999999999999999 ; -100000000000000000 |
          numeric(38,10)   | DECIMAL(38,10) | -9999999999999999999999999999.9999999999 ; 0.0000000001 |
          numeric(5,-2)    | DECIMAL(7,0)   | 9999900 ; -100 |
          numeric(70,1)    | VARCHAR        | 12345678901234567890123456789012345678901234567890.5 ; NaN |
          numeric          | VARCHAR        | 1.500 ; NaN ; -Infinity ; 0.00000000000000000000000000000000000000000000001 |
          price            | DECIMAL(8,2)   | 999999.99 |
          money            | DECIMAL(19,2)  | 1234.56 ; -92233720368547758.08 |
          date             | DATE           | 1582-10-10 ; 0044-03-15 BC ; 5874897-12-31 | 1582-10-10 ; 0044-03-15 (BC) ; 5874897-12-31
          timestamp        | TIMESTAMP      | 1582-10-10 01:02:03.000004 ; 4713-01-01 00:00:00 BC ; 9999-12-31 23:59:59.999999 | 1582-10-10 01:02:03.000004 ; 4713-01-01 (BC) 00:00:00 ; 9999-12-31 23:59:59.999999
          timestamptz      | TIMESTAMP WITH TIME ZONE | 2024-03-10 02:30:00.5-05 | 2024-03-10 07:30:00.5+00
          time             | VARCHAR        | 24:00:00.000000 ; 00:00:00.000001 |
          timetz           | VARCHAR        | 12:00:00+05:45 |
          interval         | VARCHAR        | -1 years -2 mons +3 days 04:05:06.7 ; infinity |
          char(3)          | VARCHAR        | a ; 勺😀c | `a   ; 勺😀c`
          text             | VARCHAR        | 勺😀 ; a\\b,"c' ;  ; \\N |
          bytea            | BLOB           | \\x00ff | \\x00\\xFF
          uuid             | VARCHAR        | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 |
          json             | VARCHAR        | {"b":1,  "b": 1e400} |
          jsonb            | VARCHAR        | {"a": [1.50, null]} |
          int[]            | VARCHAR        | {{1,2},{3,NULL}} ; [0:1]={7,8} ; {} |
          mood             | VARCHAR        | sad ; ok |
          pair             | VARCHAR        | (1,"a b") ; (,) |
          bit(1)           | VARCHAR        | 1 |
          varbit           | VARCHAR        | 00101 |
          inet             | VARCHAR        | 10.0.0.1 ; 10.0.0.1/8 ; ::1 |
          cidr             | VARCHAR        | 10.1.0.0/16 |
          macaddr          | VARCHAR        | 08:00:2b:01:02:03 |
          point            | VARCHAR        | (0.1,1e+300) |
          tstzrange        | VARCHAR        | ["2024-01-01 00:00:00+00",) ; empty |
          tsvector         | VARCHAR        | 'a':1 'b' |
          xml              | VARCHAR        | <a> b</a> |
          """)
  void isExactIsHashedByTheServerAndGoesBack(
      String type, String stored, String values, String shown) throws Exception {
    Warehouse table = tableOf(type, values);
    assertThat(table.sync(1).succeeded().err()).doesNotContain("NULL");
    assertThat(Duck.rows(table.snapshot(1), "SELECT DISTINCT typeof(v) FROM t"))
        .containsExactly(stored);
    assertThat(
            String.join(
                " ; ", Duck.rows(table.snapshot(1), "SELECT v::VARCHAR FROM t ORDER BY id")))
        .isEqualTo((shown == null ? values : shown) + " ; NULL");
    JsonObject found = table.verify(0);
    if (!values.matches(".*(nan|24:00|5874897).*")) {
      assertThat(found.get("fetched").getAsLong()).isZero();
    }
    table.database().execute("CREATE TABLE back (LIKE t)");
    Ladle.run(
            "export",
            table.database().login(),
            "--table",
            "back",
            "--export-dir",
            table.snapshot(1))
        .succeeded();
    assertThat(table.database().rows("SELECT back::text FROM back ORDER BY id"))
        .isEqualTo(table.database().rows("SELECT t::text FROM t ORDER BY id"));
    table
        .database()
        .execute("UPDATE t SET v = (SELECT v FROM t WHERE id = 1) WHERE v::text IS NULL");
    assertThat(table.verify(3).get("different").getAsLong()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          date          | infinity ; -infinity
          timestamptz   | infinity ; -infinity
          timestamp     | infinity ; 294276-12-31 23:59:59
          numeric(10,2) | NaN ; NaN
          """)
  void whatAFileCannotHoldIsCountedAndTextKeepsIt(String type, String values) throws Exception {
    Warehouse table = tableOf(type, values);
    Ladle.Run run = table.sync(1, "--verify", "--json").succeeded();
    assertThat(run.out()).contains("unstorable-values");
    assertThat(run.err()).contains("2 ", type.startsWith("numeric") ? "NULL" : "9999", " v");
    assertThat(Duck.rows(table.snapshot(1), "SELECT count(*), count(v) FROM t"))
        .containsExactly(type.startsWith("numeric") ? "3|0" : "3|2");
    Ladle.run(
            "import",
            table.database().login(),
            "--table",
            "t",
            "--target-dir",
            root.resolve("text"),
            "--as-parquetfile",
            "--map-column-java",
            "v=String")
        .succeeded();
    assertThat(Duck.rows(root.resolve("text"), "SELECT v FROM t WHERE id = 1"))
        .containsExactly(values.split(" ", 2)[0]);
  }

  @Test
  void seededDecimalsKeepEveryDigit() throws Exception {
    Warehouse table =
        new Warehouse(
            Servers.newPostgresDatabase()
                .execute(
                    "SELECT setseed(0.5)",
                    """
                    CREATE TABLE t AS SELECT id, x::numeric(18,0) AS a, (x / 1e7)::numeric(18,7) AS b, (x / 1e18)::numeric(18,18) AS c,
                      (x / 1e13)::numeric(6,1) AS d, x::numeric(30,9) AS e, timestamp '2024-01-01' AS u
                    FROM (SELECT id, round(random(-1e17, 1e17) / 10::numeric ^ random(0, 17), -random(0, 9)) AS x
                      FROM generate_series(1, 5000) AS id) AS drawn
                    """,
                    "ALTER TABLE t ADD PRIMARY KEY (id)"),
            root);
    table.sync(1).succeeded();
    table.assertEqual(
        1,
        "SELECT id, a::text, b::text, ltrim(replace(c::text, '-0.', '-.'), '0'), d::text, e::text"
            + " FROM t");
    assertThat(table.verify(0).get("fetched").getAsLong()).isZero();
  }

  @Test
  void keysThatWouldBecomeOneStopTheRun() throws Exception {
    Warehouse table =
        new Warehouse(
            Servers.newPostgresDatabase()
                .execute(
                    "CREATE TABLE t (id date PRIMARY KEY, u timestamp); INSERT INTO t VALUES"
                        + " ('infinity'), ('9999-12-31')"),
            root);
    table.sync(1).refused("Two keys of t would be stored as one", "in column id.");
    assertThat(table.snapshot(1)).doesNotExist();
  }
}

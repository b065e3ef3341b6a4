package dev.ladle.it.binlog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded values of every type must come from the log as they come from a COPY. */
class WalValuesIT {
  private static final String ANY = "(random() - 0.5)";
  private static final String MOMENT =
      "timestamp '2000-01-01' + " + ANY + " * power(10, random() * 6.5) * interval '1 day'";
  private static final String TEXT =
      "chr(1 + (random() * power(10, random() * 4.7))::int) || ' ' || md5(random()::text)";

  /** For each type, a random value and some that are special. */
  private static final List<List<String>> TYPES =
      List.of(
          List.of("smallint", ANY + " * 65000"),
          List.of("integer", ANY + " * 4e9"),
          List.of("bigint", ANY + " * 1.8e19", "'-9223372036854775808'"),
          List.of("oid", "(random() * 4e9)::bigint"),
          List.of("boolean", "random() < 0.5"),
          List.of("real", ANY + " * power(10, " + ANY + " * 60)", "'NaN'", "'-Infinity'", "'-0'"),
          List.of("float8", ANY + " * power(10, " + ANY + " * 600)", "'NaN'", "'Infinity'", "'-0'"),
          List.of("numeric(12,2)", ANY + " * 1e9", "'NaN'", "0"),
          List.of("numeric(38,10)", ANY + " * 1e25", "'NaN'"),
          List.of("numeric(5,-2)", ANY + " * 1e6"),
          List.of("numeric", ANY + " * power(10, " + ANY + " * 90)", "'Infinity'", "1.500"),
          List.of("money", "(" + ANY + " * 1e9)::numeric", "'-0.01'"),
          List.of("date", MOMENT, "'infinity'", "'4000-01-01 BC'", "'5000000-01-01'"),
          List.of("timestamp", MOMENT, "'-infinity'", "'294276-12-31 23:59:59'"),
          List.of("timestamp(2)", MOMENT),
          List.of("timestamptz", MOMENT, "'infinity'", "'1800-01-01 00:00Z'"),
          List.of("time", MOMENT, "'24:00'"),
          List.of("time(0)", MOMENT),
          List.of("timetz", "(" + MOMENT + ")::timestamptz"),
          List.of("interval", ANY + " * interval '400 days'"),
          List.of("text", TEXT, "''"),
          List.of("varchar(50)", TEXT),
          List.of("char(40)", TEXT),
          List.of("name", TEXT),
          List.of("\"char\"", "'x'"),
          List.of("bytea", "sha256(random()::text::bytea)", "''"),
          List.of("uuid", "md5(random()::text)"),
          List.of("json", "json_build_array(" + TEXT + ", random())", "' {\"a\":  1.0}'"),
          List.of("jsonb", "jsonb_build_object(" + TEXT + ", random())"),
          List.of("inet", "inet '10.0.0.0' + (random() * 1e6)::int", "'::1/64'"),
          List.of("cidr", "'10.1/16'", "'10.0.0.1/32'"),
          List.of("macaddr", "'08:00:2b:01:02:03'"),
          List.of("varbit", "(random() * 1e6)::int::bit(20)"),
          List.of("point", "point(random(), random())"),
          List.of("tsvector", "to_tsvector('a fat cat')"),
          List.of("float8[]", "ARRAY[random(), NULL]"),
          List.of("bytea[]", "ARRAY[sha256('x')]"),
          List.of("tstzrange", "tstzrange(" + MOMENT + ", NULL)"),
          List.of("mood", "'ok'"),
          List.of("price", "random() * 100"),
          List.of("pair", "ROW(random(), " + TEXT + ")"));

  @AutoClose private static WalShop shop;
  @TempDir Path root;

  @BeforeAll
  static void start() throws IOException {
    shop = new WalShop();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--as-parquetfile", "--as-textfile --escaped-by \\", "--timestamps string"})
  void everyTypeInEachFormat(String line) throws Exception {
    List<String> options = List.of(line.split(" "));
    shop.create(
        root.resolve("log"),
        IntStream.range(0, TYPES.size())
            .mapToObj(i -> ", c" + i + " " + TYPES.get(i).get(0))
            .collect(
                joining(
                    "",
                    "CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN price AS numeric(6,2); CREATE"
                        + " TYPE pair AS (a real, b text); CREATE TABLE t (id int PRIMARY KEY",
                    ")")));
    String database = shop.source("SELECT current_database()").get(0);
    Stream.of(
            "timezone = 'Asia/Kathmandu'",
            "extra_float_digits = 0",
            "bytea_output = escape",
            "IntervalStyle = iso_8601")
        .forEach(setting -> set(database, setting));
    shop.sync(options, "--time-zone", "UTC").succeeded();
    shop.db.execute(
        "SELECT setseed(1.0 / " + Long.getLong("ladle.seed", 2) + ")",
        TYPES.stream()
            .map(
                type ->
                    IntStream.range(1, type.size())
                        .boxed()
                        .sorted(Comparator.reverseOrder())
                        .map(
                            i ->
                                (i == 1 ? " WHEN random() < 0.9" : " WHEN n = " + i)
                                    + " THEN CAST("
                                    + type.get(i)
                                    + " AS "
                                    + type.get(0)
                                    + ")")
                        .collect(joining("", "CASE", " END")))
            .collect(joining(", ", "INSERT INTO t SELECT n, ", " FROM generate_series(1, 300) n")));
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(), false);
    Path logged = shop.snapshot(day);
    shop.root = root.resolve("copied");
    shop.run("sync", options, "--time-zone", "UTC").succeeded();
    assertThat(Ladle.run("diff", shop.snapshot(day), logged).succeeded().out()).contains("300");
  }

  private static void set(String database, String setting) {
    assertThatCode(() -> shop.db.execute("ALTER DATABASE " + database + " SET " + setting))
        .doesNotThrowAnyException();
  }
}

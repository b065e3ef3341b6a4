package dev.ladle.it.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded values of every type and character set must come from the log as they come from a SELECT.
 */
class BinlogValuesIT {
  private static final int ROWS = 150;

  @AutoClose private static Shop shop;
  @TempDir Path root;
  private String index = "(id + 1)";
  private final Random random = new Random(Long.getLong("ladle.seed", 1));
  private final Map<String, Supplier<String>> columns = new LinkedHashMap<>();

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop("--default-time-zone=+05:45");
  }

  private String any(String... values) {
    return values[random.nextInt(values.length)];
  }

  private String hex(int most) {
    byte[] bytes = new byte[random.nextInt(most + 1)];
    random.nextBytes(bytes);
    return "X'" + HexFormat.of().formatHex(bytes) + any("", "", "00", "20") + "'";
  }

  private String digits(int most) {
    return random
        .ints(1 + random.nextInt(most), 0, 10)
        .mapToObj(Integer::toString)
        .collect(joining());
  }

  private String date() {
    return any(
        "0000-00-00",
        "2021-02-31",
        "2020-00-15",
        "1582-10-10",
        "9999-12-31",
        "%04d-%02d-%02d"
            .formatted(random.nextInt(1, 10_000), random.nextInt(1, 13), random.nextInt(1, 29)));
  }

  private String clock(int hours) {
    return "%d:%02d:%02d.%s"
        .formatted(
            random.nextInt(hours) * random.nextInt(2),
            random.nextInt(60) * random.nextInt(2),
            random.nextInt(59),
            digits(6));
  }

  private String floating() {
    double value =
        switch (random.nextInt(4)) {
          case 0 -> Double.longBitsToDouble(random.nextLong());
          case 1 -> Math.scalb(1.0, random.nextInt(-1074, 1000));
          case 2 -> -0.0;
          default -> Double.parseDouble(any("", "-") + digits(17) + "e" + random.nextInt(-35, 20));
        };
    return Double.isFinite(value)
        ? value + (Double.toString(value).contains("E") ? "" : "e0")
        : "0e0";
  }

  private String text() {
    return "_utf8mb4 X'"
        + HexFormat.of()
            .formatHex(
                random
                    .ints(random.nextInt(8), 0, 6)
                    .mapToObj(
                        kind ->
                            Character.toString(
                                random.nextInt(
                                    List.of(0x21, 0x80, 0x100, 0x500, 0x9FFF, 0x1F64F).get(kind))))
                    .filter(sign -> !Character.isSurrogate(sign.charAt(0)) || sign.length() > 1)
                    .collect(joining())
                    .getBytes(UTF_8))
        + "'";
  }

  private String json(int depth) {
    return switch (random.nextInt(depth == 0 ? 12 : 16)) {
      case 0 -> any("NULL", "TRUE", "FALSE");
      case 1 -> Long.toString(random.nextLong() >> random.nextInt(64));
      case 2 ->
          "CAST("
              + Long.toUnsignedString(random.nextLong() >>> random.nextInt(64))
              + " AS UNSIGNED)";
      case 3, 4, 5 -> floating();
      case 6 -> any("", "-") + digits(30) + "." + digits(20);
      case 7 -> "CAST('" + any("", "-") + clock(838) + "' AS TIME(6))";
      case 8 -> any("DATE'2020-02-29'", "TIMESTAMP'1000-01-01 " + clock(24) + "'");
      case 9 -> hex(130);
      case 10 -> text();
      case 11 -> "REPEAT('x', " + any("127", "128", "70000") + ")";
      case 12, 13 ->
          Stream.generate(() -> json(depth - 1))
              .limit(random.nextInt(5))
              .collect(joining(", ", "JSON_ARRAY(", ")"));
      default ->
          Stream.generate(() -> text() + ", " + json(depth - 1))
              .limit(random.nextInt(5))
              .collect(joining(", ", "JSON_OBJECT(", ")"));
    };
  }

  private void everyType() {
    for (String type : List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "TINYINT(1)")) {
      columns.put(type, () -> Long.toString(random.nextLong() >> random.nextInt(64)));
      columns.put(
          type + " UNSIGNED",
          () -> Long.toUnsignedString(random.nextLong() >>> random.nextInt(64)));
    }
    for (String size :
        List.of("1,0", "1,1", "9,0", "12,2", "18,9", "19,10", "30,30", "38,7", "65,30", "65,0")) {
      columns.put(
          "DECIMAL(" + size + ")",
          () -> any("", "-") + any("0", digits(3), digits(40)) + "." + digits(30));
    }
    for (int digits = 0; digits <= 6; digits++) {
      columns.put("TIME(" + digits + ")", () -> "'" + any("", "-") + clock(838) + "'");
      columns.put("DATETIME(" + digits + ")", () -> "'" + date() + " " + clock(23) + "'");
      columns.put(
          "TIMESTAMP(" + digits + ") NULL",
          () -> "'" + any("0000-00-00", random.nextInt(1971, 2037) + "-03-10 " + clock(24)) + "'");
    }
    Stream.of(1, 7, 9, 64)
        .forEach(
            bits ->
                columns.put(
                    "BIT(" + bits + ")",
                    () -> Long.toUnsignedString(random.nextLong() >>> (64 - bits))));
    Stream.of("FLOAT", "DOUBLE", "FLOAT(7,2)").forEach(type -> columns.put(type, this::floating));
    Stream.of("BINARY(4)", "VARBINARY(300)", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB")
        .forEach(type -> columns.put(type, () -> hex(6)));
    Stream.of("CHAR(5)", "CHAR(255)", "VARCHAR(300)", "TEXT", "LONGTEXT INVISIBLE")
        .forEach(type -> columns.put(type, this::text));
    columns.put("DATE", () -> "'" + date() + "'");
    columns.put("YEAR", () -> any("0", "1901", "2155"));
    columns.put(
        "ENUM('a', 'it''s', 'b\\\\n,\\n', '勺', '')", () -> Integer.toString(random.nextInt(6)));
    columns.put(
        "ENUM('é', 'why?') CHARACTER SET latin1", () -> Integer.toString(random.nextInt(3)));
    columns.put(
        IntStream.range(0, 64).mapToObj(i -> "'m" + i + "'").collect(joining(",", "SET(", ")")),
        () -> Long.toUnsignedString(random.nextLong() >>> random.nextInt(64)));
    columns.put("GEOMETRY", () -> "ST_GeomFromText('LINESTRING(0 0, " + random.nextInt() + " 1)')");
    columns.put("JSON", () -> "JSON_ARRAY(" + json(3) + ", " + floating() + ")");
    columns.put("JSON /* scalar */", () -> "JSON_EXTRACT(JSON_ARRAY(" + json(1) + "), '$[0]')");
    columns.put("TEXT AS (CONCAT('v', c0))", () -> "DEFAULT");
  }

  /**
   * Compares both images of the log with SELECTs: new rows by a night, and old ones by a load that
   * is taken back.
   */
  private void assertSame(Object... options) throws Exception {
    List<String> types = List.copyOf(columns.keySet());
    shop.load(
        root.resolve("log"),
        IntStream.range(0, types.size())
            .mapToObj(i -> ", c" + i + " " + types.get(i))
            .collect(
                joining(
                    "",
                    "CREATE TABLE t (id INT PRIMARY KEY",
                    ", KEY (" + index + ")) ENGINE = InnoDB")),
        options);
    String insert =
        IntStream.range(0, types.size())
            .mapToObj(i -> ", c" + i)
            .collect(joining("", "INSERT IGNORE INTO t (id", ") VALUES "));
    shop.db.execute(
        "SET sql_mode = 'ALLOW_INVALID_DATES';"
            + IntStream.range(0, ROWS)
                .mapToObj(
                    id ->
                        insert
                            + columns.values().stream()
                                .map(
                                    value ->
                                        ", "
                                            + (random.nextInt(12) == 0
                                                    && !value.get().equals("DEFAULT")
                                                ? "NULL"
                                                : value.get()))
                                .collect(joining("", "(" + id, ");")))
                .collect(joining()));
    assertThat(shop.source("SELECT COUNT(*) FROM t")).containsExactly("" + ROWS);
    LocalDate day = shop.midnight();
    Shop.assertExact(shop.sync(options), false);
    Path logged = shop.snapshot(day);
    shop.root = root.resolve("selected");
    shop.run("sync", options).succeeded();
    Path selected = shop.snapshot(day);
    shop.db.execute(
        "SET sql_mode = 'ALLOW_INVALID_DATES'; UPDATE t SET id = -1 - id WHERE id % 2; DELETE FROM"
            + " t WHERE id >= 0");
    shop.root = root.resolve("undone");
    Shop.assertExact(shop.sync(options), true);
    for (Path copy : List.of(logged, shop.snapshot(day))) {
      Ladle.run("diff", selected, copy).succeeded();
      if (options.length == 0) {
        assertThat(Duck.rows(copy)).isEqualTo(Duck.rows(selected));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "--as-orcfile",
        "--timestamps int96",
        "--as-textfile --escaped-by \\",
        "--as-avrodatafile --time-zone -00:10"
      })
  void everyTypeInEachFormat(String options) throws Exception {
    everyType();
    assertSame((Object[]) (options.isEmpty() ? new String[0] : options.split(" ")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"MariaDB", "5.7"})
  void everyTypeFromAnotherServer(String make) throws Exception {
    Shop usual = shop;
    try (Shop other = Shop.of(make, "--default-time-zone=+05:45")) {
      shop = other;
      index = "id";
      everyType();
      columns
          .keySet()
          .removeIf(
              type ->
                  type.endsWith("INVISIBLE")
                      || (type.startsWith("JSON") && make.equals("MariaDB")));
      assertSame();
    } finally {
      shop = usual;
    }
  }

  @Test
  void everyTypeAsTheServerSeesItInAnExpression() throws Exception {
    everyType();
    columns.keySet().removeIf(type -> type.matches("(ENUM|BIT|GEOMETRY|JSON).*"));
    assertSame(
        IntStream.range(0, columns.size())
            .mapToObj(i -> List.of("--add-column", "e%d=HEX(CONCAT(c%<d))".formatted(i)))
            .toArray());
  }

  @Test
  void everyCharacterSet() throws Exception {
    for (String charset :
        TestDatabase.on(shop.server)
            .rows(
                "SELECT character_set_name FROM information_schema.character_sets WHERE"
                    + " character_set_name <> 'binary' ORDER BY 1")) {
      for (String type : List.of("CHAR(6)", "TINYTEXT")) {
        columns.put(
            type + " CHARACTER SET " + charset, () -> random.nextBoolean() ? text() : hex(4));
      }
    }
    assertSame();
  }

  @Test
  void labelsThatTheCatalogCannotShowComeFromFullMetadata() throws Exception {
    columns.put("ENUM('😀', '🙂', '?')", () -> Integer.toString(random.nextInt(1, 4)));
    columns.put("SET('😀', 'a')", () -> Integer.toString(random.nextInt(4)));
    shop.server.execute("", "SET GLOBAL binlog_row_metadata = FULL");
    try {
      assertSame();
    } finally {
      shop.server.execute("", "SET GLOBAL binlog_row_metadata = MINIMAL");
    }
  }
}

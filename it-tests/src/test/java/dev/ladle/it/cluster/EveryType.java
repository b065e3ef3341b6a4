package dev.ladle.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;

/** A MySQL table with a column of each type, and the values that a reader must show for it. */
record EveryType(TestDatabase database) {
  private static final String WORDS = "中文😀\nsecond\r\tline, \\N \\n \001";

  /** Its TIMESTAMP shows the same clock as its DATETIME in this zone. */
  static EveryType create(ZoneId zone) throws IOException, SQLException {
    TestDatabase database =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE every (id INT PRIMARY KEY, flag BIT(1), t TINYINT, ut TINYINT UNSIGNED,
                  s SMALLINT, m MEDIUMINT, ui INT UNSIGNED, b BIGINT, ub BIGINT UNSIGNED, bits BIT(12), y YEAR,
                  f FLOAT, d DOUBLE, price DECIMAL(38,2) COMMENT '单价; net', huge DECIMAL(50,0), day DATE, span TIME,
                  at DATETIME(6), stamp TIMESTAMP(3) NULL, c CHAR(3), words TEXT, e ENUM('a','b'),
                  picks SET('x','y'), j JSON, bytes BLOB) COMMENT 'All types';
                SET time_zone = '%s';
                INSERT INTO every VALUES (1, 1, -128, 255, -32768, 8388607, 4294967295, -9223372036854775808,
                  18446744073709551615, 4095, 2155, 0.5, 0.1, -123456789012345678901234567890123456.78,
                  10000000000000000000000000000000000000000, '2024-02-29', '-838:59:59',
                  '2024-02-29 12:00:00.000001', '2024-02-29 12:00:00.125', '', x'%s', 'b', 'x,y',
                  '{"a": 1}', x'00ff7f');
                INSERT INTO every (id) VALUES (2)\
                """
                    .formatted(
                        DateTimeFormatter.ofPattern("xxx")
                            .format(LocalDate.of(2024, 2, 29).atStartOfDay(zone)),
                        HexFormat.of().formatHex(WORDS.getBytes(UTF_8))));
    return new EveryType(database);
  }

  /**
   * Syncs it as Parquet and as text, and checks what the reader selects.
   *
   * @param other a reader in another zone, which shows the same unless times are stored as INT96
   */
  void assertSelected(
      Metastore metastore, ZoneId zone, SqlSession reader, SqlSession other, Path files)
      throws IOException {
    assertSelected(sync(metastore, zone, files, "int96"), "00FF7F", reader);
    assertSelected(sync(metastore, zone, files, "orc", "--as-orcfile"), "00FF7F", reader, other);
    assertSelected(
        sync(metastore, zone, files, "avro", "--as-avrodatafile", "--timestamps", "string"),
        "00FF7F",
        reader,
        other);
    assertSelected(
        sync(metastore, zone, files, "string", "--timestamps", "string"), "00FF7F", reader, other);
    assertSelected(
        sync(metastore, zone, files, "text", "--as-textfile", "--escaped-by", "\\\\"),
        "00 ff 7f",
        reader,
        other);
  }

  private String sync(
      Metastore metastore, ZoneId zone, Path files, String kind, String... options) {
    String name = database.name() + "_" + kind;
    // The second night merges onto the first, and so reads it back.
    for (String day : List.of(Orders.FIRST_DAY, Orders.SECOND_DAY)) {
      Ladle.runWith(
              metastore.site().environment(),
              "sync",
              database.login(),
              "--table",
              "every",
              "--warehouse-dir",
              files.resolve(name),
              "--dt",
              day,
              "--time-zone",
              zone,
              "--hive-database",
              name,
              List.of(options))
          .succeeded();
    }
    return name;
  }

  private static void assertSelected(String hiveDatabase, String bytes, SqlSession... readers)
      throws IOException {
    List<String> values =
        List.of(
            "1",
            "true",
            "-128",
            "255",
            "-32768",
            "8388607",
            "4294967295",
            "-9223372036854775808",
            "18446744073709551615",
            "4095",
            "2155",
            "0.5",
            "0.1",
            "-123456789012345678901234567890123456.78",
            "1" + "0".repeat(40),
            "2024-02-29",
            "-838:59:59",
            "2024-02-29 12:00:00.000001",
            "2024-02-29 12:00:00.125",
            "",
            WORDS,
            "b",
            "x,y",
            "{\"a\": 1}",
            bytes);
    List<String> nulls = new ArrayList<>(Collections.nCopies(values.size(), null));
    nulls.set(0, "2");
    for (SqlSession reader : readers) {
      assertThat(reader.run("select * from " + hiveDatabase + ".dwd_every_latest"))
          .as(hiveDatabase)
          .containsExactly(values, nulls);
      assertThat(
              reader.run("select * from " + hiveDatabase + ".dwd_every").stream()
                  .map(row -> row.subList(0, values.size())))
          .as(hiveDatabase)
          .containsExactlyInAnyOrder(values, values, nulls, nulls);
    }
  }
}

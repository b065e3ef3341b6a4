package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.ladle.common.storage.Location;
import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.Traces;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an Iceberg table makes of its source's columns, and of changes to them. */
class IcebergColumnsIT {
  @TempDir Path temporary;

  private Lake lake(String columns, String values) throws Exception {
    return new Lake(
            TestDatabase.create()
                .execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), "
                        + columns
                        + ", u DATETIME, KEY (u)); INSERT INTO t SELECT n, CONCAT('n', n), "
                        + values
                        + ", '2024-02-01' FROM "
                        + Tables.numbers(1000)),
            Disk.LOCAL.newDirectory(temporary),
            List.of())
        .load();
  }

  private static JsonObject schema(Lake lake) throws IOException {
    JsonObject metadata = lake.metadata();
    return metadata.getAsJsonArray("schemas").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(
            schema ->
                schema.get("schema-id").getAsInt() == metadata.get("current-schema-id").getAsInt())
        .findFirst()
        .orElseThrow();
  }

  @Test
  void changesThatIcebergKnowsLeaveTheFilesAlone() throws Exception {
    Lake lake =
        lake(
            "small SMALLINT, f FLOAT, d DECIMAL(5,2), gone VARCHAR(9)",
            "n, n / 4, n / 100, CONCAT('g', n, 'g')");
    Map<String, String> nights = new LinkedHashMap<>();
    nights.put("ADD more INT", "id, name, small, d, gone, more");
    nights.put(
        "MODIFY id BIGINT, MODIFY small BIGINT, MODIFY f DOUBLE, MODIFY d DECIMAL(20,2)",
        "id, name, small, d, gone, more");
    nights.put("DROP gone", "id, name, small, d, more");
    nights.put("ADD gone VARCHAR(9)", "id, name, small, d, more, gone");
    List<List<String>> expected = new ArrayList<>();
    for (Map.Entry<String, String> night : nights.entrySet()) {
      int day = expected.size() + 1;
      lake.db().execute("ALTER TABLE t " + night.getKey());
      lake.rename(day, "id = " + day).sync(day, "--verify").succeeded();
      expected.add(
          lake.db().rows("SELECT " + night.getValue() + " FROM t WHERE id <> 500 ORDER BY id"));
      assertThat(lake.summary(day, "added-records")).as(night.getKey()).isEqualTo("1");
    }
    lake.sync(5, "--rename-column", "name=label", "--verify").succeeded();
    assertThat(lake.summary(5, "added-records")).isEqualTo("0");
    assertThat(lake.rows(5, "SELECT label, f FROM t WHERE id = 9")).containsExactly("n9|2.25");

    lake.db().execute("DELETE FROM t WHERE id = 500");
    lake.run("erase", "--where", "id = 500").succeeded();
    assertThat(Traces.of(lake.root(), temporary, "g500g", "|n500|")).isEmpty();
    int day = 0;
    for (String columns : nights.values()) {
      assertThat(lake.rows(day + 1, "SELECT " + columns + " FROM t ORDER BY id"))
          .isEqualTo(expected.get(day++));
    }
    // Enough changes to compact the file that has the oldest columns.
    lake.rename(6, "id % 3 = 0").sync(6, "--verify").succeeded();
    assertThat(lake.summary(6, "added-records")).isEqualTo("999");
    assertThat(lake.rows(6, "SELECT id, label, small, d, more, gone FROM t ORDER BY id"))
        .isEqualTo(lake.db().rows("SELECT id, name, small, d, more, gone FROM t ORDER BY id"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"MODIFY v DECIMAL(20,3)", "MODIFY v VARCHAR(20)", "DROP v, ADD w INT DEFAULT 7"})
  void anyOtherChangeStillGivesTheSourcesRows(String change) throws Exception {
    Lake lake = lake("v INT", "n");
    lake.db().execute("ALTER TABLE t " + change);
    lake.sync(1, change.contains("VARCHAR") ? List.of("--full") : List.of()).succeeded();

    String query = "SELECT id, " + (change.contains(" w ") ? "w" : "v") + " FROM t ORDER BY id";
    assertThat(lake.rows(1, query)).isEqualTo(lake.db().rows(query));
    assertThat(lake.rows(0, "SELECT sum(v) FROM t")).containsExactly("500500");
  }

  @Test
  void hiddenValuesLeaveTheFiles() throws Exception {
    Lake lake = lake("old INT", "n");
    lake.db().execute("ALTER TABLE t DROP old, ADD mail VARCHAR(30)");
    lake.db().execute("UPDATE t SET mail = 'secret@example.org' WHERE id = 3");
    lake.rename(1, "id = 3").sync(1).succeeded();
    lake.sync(2, "--mask", "mail=last4").succeeded();
    lake.run("erase", "--clear-values").succeeded();

    assertThat(Traces.of(lake.root(), temporary, "secret@")).isEmpty();
    assertThat(lake.rows(0, "SELECT sum(old) FROM t")).containsExactly("500500");
    assertThat(lake.rows(1, "SELECT id, mail FROM t WHERE mail IS NOT NULL"))
        .singleElement()
        .asString()
        .startsWith("3|")
        .endsWith(".org");
    lake.sync(3, "--exclude-columns", "name").succeeded();
    assertThat(lake.summary(3, "added-records")).isEqualTo("1000");
  }

  @Test
  void commentsTheKeyAndDecimalsAreAsIcebergHasThem() throws Exception {
    Lake lake =
        lake("a DECIMAL(9,2) COMMENT 'in euros', b DECIMAL(18,2), c DECIMAL(19,2)", "-n, n, n");
    lake.db().execute("ALTER TABLE t COMMENT 'orders', MODIFY b DECIMAL(18,2) COMMENT 'gross'");
    lake.sync(1).succeeded();

    assertThat(lake.metadata().getAsJsonObject("properties").get("comment").getAsString())
        .isEqualTo("orders");
    assertThat(schema(lake).toString())
        .contains("\"identifier-field-ids\":[1]", "\"doc\":\"in euros\"", "\"doc\":\"gross\"")
        .containsOnlyOnce("\"required\":true");
    assertThat(
            Duck.query(
                "SELECT DISTINCT name, type FROM parquet_schema('"
                    + lake.table()
                    + "/data/*') WHERE length(name) = 1 AND name < 'd' ORDER BY 1"))
        .containsExactly("a|INT32", "b|INT64", "c|FIXED_LEN_BYTE_ARRAY");
    assertThat(PyIceberg.scan(lake.table(), "", "a > 0.00").files()).isZero();
    assertThat(lake.rows(1, "SELECT sum(a), sum(b), sum(c) FROM t"))
        .containsExactly("-500500.00|500500.00|500500.00");
  }

  @Test
  void aKeyThatGainsANullIsNoLongerTheIdentifier() throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 100, "--merge-key", "name").load();
    assertThat(schema(lake).toString()).contains("\"identifier-field-ids\":[2]");
    lake.db().execute("INSERT INTO t VALUES (101, NULL, '" + Lake.day(1) + "')");
    lake.sync(1).succeeded();

    assertThat(schema(lake).toString()).doesNotContain("identifier-field-ids", "\"required\":true");
    lake.assertEqual(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--clear-values", "--where=ssn = 'none'"})
  void anErasureRemovesAColumnThatNoPeriodShows(String what) throws Exception {
    Lake lake = lake("ssn VARCHAR(20)", "CONCAT('SSN', n, 'Z')");
    lake.db().execute("ALTER TABLE t DROP ssn");
    lake.rename(1, "id = 1").sync(1).succeeded();
    lake.db().execute("ALTER TABLE t ADD ssn VARCHAR(20)");
    lake.sync(2, "--keep-snapshots", 2, "--exclude-columns", "secret*").succeeded();
    assertThat(Traces.of(lake.root(), temporary, "SSN7Z")).isNotEmpty();
    lake.run("erase", what).succeeded();

    assertThat(Traces.of(lake.table(), temporary, "SSN")).isEmpty();
    lake.assertEqual(1);
    lake.assertEqual(2);
  }

  @ParameterizedTest
  @CsvSource({
    "merge, iceberg, b, a",
    "merge, hive, b, a",
    "merge, iceberg, x, a",
    "append, iceberg, b, a"
  })
  void aColumnCanTakeTheNameThatAnotherGivesUp(String mode, String format, String ofA, String ofB)
      throws Exception {
    Lake lake =
        new Lake(
            TestDatabase.create()
                .execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, a TEXT, b TEXT, u DATETIME); INSERT INTO t"
                        + " VALUES (1, 'A1', 'B1', '2024-02-29'), (2, 'A2', 'B2', '2024-02-29')"),
            Disk.LOCAL.newDirectory(temporary),
            List.of(
                "--mode",
                mode,
                "--table-format",
                format,
                mode.equals("merge") ? List.of("--deletes", "keep") : List.of()));
    lake.sync(0).succeeded();
    lake.db()
        .execute("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (3, 'A3', 'B3', '2024-03-01')");
    assertThat(
            lake.sync(1, "--rename-column", "a=" + ofA, "--rename-column", "b=" + ofB)
                .succeeded()
                .err())
        .doesNotContain("mended");

    String query = "SELECT " + ofA + ", " + ofB + " FROM t ORDER BY id";
    Location table = lake.root().child(mode.equals("merge") ? "dwd_t" : "ods_t");
    assertThat(
            format.equals("hive")
                ? Duck.rows(Path.of(table + "/dt=" + Lake.day(1)), query)
                : PyIceberg.rows(table, "", query))
        .containsExactly("A1|B1", "A2|B2", "A3|B3");
  }
}

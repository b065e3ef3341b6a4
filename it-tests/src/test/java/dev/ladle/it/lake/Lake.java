package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.ladle.common.storage.Location;
import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;

/** The table {@code t}, synced by its column {@code u} into an Iceberg table. */
public record Lake(TestDatabase db, Location root, List<Object> options) {
  public static final String EVERY_ROW = "SELECT id, name FROM t ORDER BY id";

  /** With ids from 1, each named after itself and last changed in February 2024. */
  public static Lake of(Location root, int rows, Object... options)
      throws IOException, SQLException {
    return new Lake(
        TestDatabase.create()
            .execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), u DATETIME, KEY (u)); INSERT"
                    + " INTO t SELECT n, CONCAT('n', n), '2024-02-01' FROM "
                    + Tables.numbers(rows)),
        root,
        List.of(options));
  }

  public static String day(int number) {
    return LocalDate.of(2024, 2, 29).plusDays(number).toString();
  }

  /** Day 0 is the last of February. */
  public Ladle.Run sync(int day, Object... more) {
    return run("sync", "--check-column", "u", "--dt", day(day), List.of(more));
  }

  public Lake load(Object... more) {
    sync(0, "--table-format", "iceberg", List.of(more)).succeeded();
    return this;
  }

  /** Runs a command that takes the source and the place of its copy. */
  public Ladle.Run run(String command, Object... more) {
    return Ladle.run(
        command, db.login(), "--table", "t", "--warehouse-dir", root, options, List.of(more));
  }

  public Lake rename(int day, String where) throws SQLException {
    db.execute("UPDATE t SET name = 'day" + day + "', u = '" + day(day) + " 10:00' WHERE " + where);
    return this;
  }

  public Location table() {
    return root.child("dwd_t");
  }

  public List<String> rows(int day, String query) throws IOException, SQLException {
    return PyIceberg.rows(table(), day(day), query);
  }

  public void assertEqual(int day) throws IOException, SQLException {
    assertThat(rows(day, EVERY_ROW)).isEqualTo(db.rows(EVERY_ROW));
  }

  public List<String> dataFiles() throws IOException {
    return Disk.names(table().child("data"));
  }

  public JsonObject metadata() throws IOException {
    return PyIceberg.metadata(table());
  }

  /** A field of the summary of a day's snapshot. A count that it lacks is 0. */
  public String summary(int day, String field) throws IOException {
    JsonObject metadata = metadata();
    JsonElement id = metadata.getAsJsonObject("refs").getAsJsonObject(day(day)).get("snapshot-id");
    JsonObject summary =
        metadata.getAsJsonArray("snapshots").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .filter(snapshot -> snapshot.get("snapshot-id").getAsLong() == id.getAsLong())
            .findFirst()
            .orElseThrow()
            .getAsJsonObject("summary");
    return summary.has(field) ? summary.get(field).getAsString() : "0";
  }
}

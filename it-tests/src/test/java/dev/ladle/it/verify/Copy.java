package dev.ladle.it.verify;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.it.mysql.Tables;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** The table {@code t} and its warehouse, with the options that every night shares. */
record Copy(TestDatabase database, Path warehouse, List<String> options) {
  /** A stamp that lies in no night's window. */
  static final String OLD = "u DATETIME NOT NULL DEFAULT '2024-01-01'";

  static Copy of(Path warehouse, String script, String... options)
      throws IOException, SQLException {
    return new Copy(TestDatabase.create().execute(script), warehouse, List.of(options));
  }

  /** Inserts a row for each {@code n} from 1 to {@code count}. */
  static String insert(String into, String values, int count) {
    return "INSERT INTO " + into + " SELECT " + values + " FROM " + Tables.numbers(count) + ";";
  }

  /** Makes a day of March 2024. */
  Ladle.Run sync(int day, Object... more) {
    return Ladle.run(
        "sync",
        database.login(),
        "--table",
        "t",
        "--warehouse-dir",
        warehouse,
        "--dt",
        LocalDate.of(2024, 3, day),
        options,
        List.of(more));
  }

  Copy synced(int day, Object... more) {
    sync(day, more).succeeded();
    return this;
  }

  Copy execute(String script) throws SQLException {
    database.execute(script);
    return this;
  }

  /** The server does the hashing, as it does for a large table on a long line. */
  Ladle.Run verify(Object... more) {
    return Ladle.runFarAway(
        "verify", database.login(), "--table", "t", "--warehouse-dir", warehouse, List.of(more));
  }

  /** What {@code verify} finds, once it has exited as expected. */
  JsonObject found(int exitCode, Object... more) {
    return verification(verify("--json", List.of(more)).exited(exitCode));
  }

  static JsonObject verification(Ladle.Run run) {
    return run.json()
        .getAsJsonArray("tables")
        .get(0)
        .getAsJsonObject()
        .getAsJsonObject("verification");
  }

  /** The counts that are not zero, as in {@code missing=1 kept=2}. */
  static String counts(JsonObject found) {
    return Stream.of("missing", "extra", "different", "changed", "kept", "marked")
        .filter(name -> found.get(name).getAsLong() != 0)
        .map(name -> name + "=" + found.get(name))
        .collect(joining(" "));
  }

  static long fetched(JsonObject found) {
    return found.get("fetched").getAsLong();
  }

  Path snapshot(int day) {
    return warehouse.resolve("dwd_t/dt=" + LocalDate.of(2024, 3, day));
  }

  List<String> rows(int day, String query) throws SQLException {
    return Duck.rows(snapshot(day), query);
  }

  /** Has DuckDB and MySQL answer the same query, and expects the same rows in any order. */
  void assertEqual(int day, String query) throws SQLException {
    assertThat(rows(day, query).stream().sorted().toList())
        .isEqualTo(database.rows(query).stream().sorted().toList());
  }
}

package dev.ladle.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;

/** The table {@code t} of a database, synced by its column {@code u} into a local warehouse. */
public record Warehouse(JdbcDatabase database, Path root) {
  /** Makes a day of March 2024. */
  public Ladle.Run sync(int day, Object... more) {
    return run("sync", "--check-column", "u", "--dt", LocalDate.of(2024, 3, day), List.of(more));
  }

  public Ladle.Run run(String command, Object... more) {
    return Ladle.run(
        command, database.login(), "--table", "t", "--warehouse-dir", root, List.of(more));
  }

  /** Returns what {@code verify} finds, once it has exited as expected. */
  public JsonObject verify(int exitCode, Object... more) {
    return Ladle.runFarAway(
            "verify",
            database.login(),
            "--table",
            "t",
            "--warehouse-dir",
            root,
            "--json",
            List.of(more))
        .exited(exitCode)
        .json()
        .getAsJsonArray("tables")
        .get(0)
        .getAsJsonObject()
        .getAsJsonObject("verification");
  }

  public Path snapshot(int day) {
    return root.resolve("dwd_t/dt=" + LocalDate.of(2024, 3, day));
  }

  /** Has DuckDB and the database answer the same query, and expects the same rows in any order. */
  public void assertEqual(int day, String query) throws SQLException {
    assertThat(Duck.rows(snapshot(day), query).stream().sorted().toList())
        .isNotEmpty()
        .isEqualTo(database.rows(query).stream().sorted().toList());
  }
}

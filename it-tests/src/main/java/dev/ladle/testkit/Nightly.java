package dev.ladle.testkit;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.Stream;

/** The table {@code t}, synced by its column {@code u} into a local warehouse. */
public record Nightly(TestDatabase db, Path root) {
  public static final String EVE = "2024-02-29";
  public static final String FIRST = "2024-03-01";
  public static final String SECOND = "2024-03-02";
  public static final String THIRD = "2024-03-03";

  /** For a first load, after which deleted rows stay and no keys are compared. */
  public static final List<String> KEEP = List.of("--deletes", "keep");

  /** With the rows (1, a), (2, b) and (3, c), last changed in February. */
  public static Nightly ofThreeRows(Path root) throws IOException, SQLException {
    return of(
        root,
        """
        CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), u DATETIME, KEY (u));
        INSERT INTO t VALUES (1, 'a', '2024-02-01'), (2, 'b', '2024-02-02'), (3, 'c', '2024-02-03')
        """);
  }

  public static Nightly of(Path root, String script) throws IOException, SQLException {
    return new Nightly(TestDatabase.create().execute(script), root);
  }

  /** The command, without a day or a check column. */
  public List<Object> command() {
    return List.of("sync", db.login(), "--table", "t", "--warehouse-dir", root);
  }

  /** The command with its check column, for a database whose clock stands at this instant. */
  public List<Object> commandAt(String clock) {
    return List.of(
        "sync",
        db.loginAt(Instant.parse(clock)),
        "--table",
        "t",
        "--check-column",
        "u",
        "--warehouse-dir",
        root);
  }

  public Ladle.Run sync(String day, Object... options) {
    return Ladle.run(command(), "--check-column", "u", "--dt", day, List.of(options));
  }

  /** After a full load. */
  public Nightly loaded(Object... options) {
    sync(EVE, options).succeeded();
    return this;
  }

  public Nightly execute(String script) throws SQLException {
    db.execute(script);
    return this;
  }

  public Path snapshot(String day) {
    return root.resolve("dwd_t/dt=" + day);
  }

  public Path increment(String day) {
    return root.resolve("ods_t/dt=" + day);
  }

  /** The snapshot's rows as {@code id|name}. */
  public List<String> names(String day) throws SQLException {
    return names(snapshot(day));
  }

  public static List<String> names(Path partition) throws SQLException {
    return Duck.rows(partition, "SELECT id, name FROM t ORDER BY ALL");
  }

  public static JsonObject manifest(Path partition) throws IOException {
    return JsonParser.parseString(Files.readString(partition.resolve("_ladle.json")))
        .getAsJsonObject();
  }

  public static OffsetDateTime completeUntil(Path partition) throws IOException {
    return OffsetDateTime.parse(
        manifest(partition)
            .getAsJsonObject("provenance")
            .getAsJsonObject("window")
            .get("completeUntil")
            .getAsString());
  }

  /**
   * Every file and directory of the warehouse, hidden ones too, but for the record of a failure.
   */
  public List<String> files() throws IOException {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(root)) {
      return paths
          .skip(1)
          .filter(Nightly::isData)
          .map(path -> root.relativize(path).toString())
          .sorted()
          .toList();
    }
  }

  /** The entries of one directory, such as {@code dwd_t}. */
  public List<String> list(String directory) throws IOException {
    try (Stream<Path> paths = Files.list(root.resolve(directory))) {
      return paths
          .filter(Nightly::isData)
          .map(path -> path.getFileName().toString())
          .sorted()
          .toList();
    }
  }

  private static boolean isData(Path path) {
    return !path.endsWith(".ladle-failure.json") && !path.endsWith(".ladle-settings.json");
  }
}

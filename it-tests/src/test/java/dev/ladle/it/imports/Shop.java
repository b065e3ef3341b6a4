package dev.ladle.it.imports;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test with a small database of its own, and a target that does not exist yet. */
abstract class Shop {
  static final List<String> ORDERS =
      List.of(
          "1,Oslo,2024-03-01 00:00:00.0",
          "2,Lima,2024-03-01 23:59:59.0",
          "3,Pune,2024-03-02 00:00:00.0",
          "4,null,2024-03-03 12:00:00.0");

  @TempDir Path directory;
  TestDatabase database;
  Path out;

  @BeforeEach
  void createOrders() throws Exception {
    database =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE orders (id INT PRIMARY KEY, city VARCHAR(20), changed DATETIME, KEY (changed));
                INSERT INTO orders VALUES (1, 'Oslo', '2024-03-01 00:00:00'), (2, 'Lima', '2024-03-01 23:59:59'),
                  (3, 'Pune', '2024-03-02 00:00:00'), (4, NULL, '2024-03-03 12:00:00')\
                """);
    out = directory.resolve("deep/out");
  }

  /** Imports into {@link #out}. */
  Ladle.Run load(String options) {
    return Ladle.run("import", database.login(), "--target-dir", out, Output.words(options));
  }

  List<String> ids() throws IOException {
    return Output.lines(out).stream().map(line -> line.replaceFirst(",.*", "")).toList();
  }
}

package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.it.Duck;
import dev.ladle.it.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** The two commands that copy a whole table to Parquet, which must agree. */
enum Copier {
  IMPORT,
  SYNC;

  /** A run, and the partition that it was to make. */
  record Copy(Ladle.Run run, Path partition) {
    List<String> rows(String query) throws SQLException {
      run.succeeded();
      return Duck.rows(partition, query);
    }

    /** Asserts that the ids are 1 to {@code count}, once each. */
    void holdsIdsUpTo(int count) throws SQLException {
      assertThat(rows("SELECT count(*), count(DISTINCT id), coalesce(max(id), 0) FROM t"))
          .containsExactly(count + "|" + count + "|" + count);
    }

    String manifest() throws IOException {
      return Files.readString(partition.resolve("_ladle.json"));
    }
  }

  List<Object> arguments(Path directory, Object... options) {
    return this == IMPORT
        ? List.of(
            "import", List.of(options), "--as-parquetfile", "--target-dir", partition(directory))
        : List.of(
            "sync",
            List.of(options),
            "--snapshot-dir",
            directory.resolve("dwd"),
            "--increment-dir",
            directory.resolve("ods"),
            "--dt",
            "2024-12-01");
  }

  Path partition(Path directory) {
    return directory.resolve(this == IMPORT ? "out" : "dwd/dt=2024-12-01");
  }

  /** Copies to a new directory under {@code root}. */
  Copy copy(Path root, Object... options) throws IOException {
    Path directory = Files.createTempDirectory(root, "copy");
    return new Copy(Ladle.run(arguments(directory, options)), partition(directory));
  }
}

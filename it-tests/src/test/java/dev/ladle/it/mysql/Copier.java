package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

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

    /** The lines of each text file, which is the work of one task. */
    List<List<String>> files() throws IOException {
      run.succeeded();
      List<List<String>> lines = new ArrayList<>();
      try (Stream<Path> files = Files.list(partition)) {
        for (Path file :
            files.filter(file -> file.getFileName().toString().startsWith("part-")).toList()) {
          lines.add(Files.readAllLines(file));
        }
      }
      return lines;
    }

    List<String> lines() throws IOException {
      return files().stream().flatMap(List::stream).sorted().toList();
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

  /** Imports as text, which is split however few the rows are. */
  static Copy text(Path root, Object... options) throws IOException {
    Path target = Files.createTempDirectory(root, "text").resolve("out");
    return new Copy(Ladle.run("import", List.of(options), "--target-dir", target), target);
  }

  /** Copies to a new directory under {@code root}. */
  Copy copy(Path root, Object... options) throws IOException {
    Path directory = Files.createTempDirectory(root, "copy");
    return new Copy(Ladle.run(arguments(directory, options)), partition(directory));
  }
}

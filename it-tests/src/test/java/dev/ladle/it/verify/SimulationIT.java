package dev.ladle.it.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The simulation on plain directories, which DuckDB reads. */
class SimulationIT extends Simulation {
  @TempDir Path temporary;

  @ParameterizedTest
  @CsvSource({
    "MySQL, false, drop",
    "MySQL, true, mark",
    "PostgreSQL, false, drop",
    "PostgreSQL, true, mark"
  })
  void theSnapshotEqualsTheSourceInEveryCell(String product, boolean textKey, String policy)
      throws Exception {
    run(new LocalLocation(temporary), product, textKey, policy);
  }

  private Path snapshot() {
    return temporary.resolve("dwd_t/dt=" + day);
  }

  @Override
  List<String> format() {
    return List.of();
  }

  @Override
  List<String> rows(String query, List<String> expected) throws SQLException {
    return Duck.rows(snapshot(), query);
  }

  @Override
  void removeSnapshot() throws IOException {
    Programs.delete(snapshot());
  }

  @Override
  void leaveRubbish() throws IOException {
    Files.createDirectories(snapshot().resolve("_temporary"));
  }

  @Override
  void assertWholeAfterAKill() throws IOException {
    try (Stream<Path> paths = Files.walk(temporary, 2)) {
      for (Path partition :
          paths.filter(path -> path.getFileName().toString().startsWith("dt=")).toList()) {
        assertThat(partition.resolve("_SUCCESS")).exists();
        assertThat(Datasets.partitionAt(new LocalLocation(partition)).orElseThrow().data().files())
            .isNotEmpty();
      }
    }
  }
}

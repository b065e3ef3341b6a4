package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What did not change is copied as bytes. The snapshot's pages are Snappy and its manifest is made
 * to ask for zstd, so that a chunk's codec tells whether it was copied or encoded again.
 */
class CopyingIT {
  private static final String ROWS =
      "SELECT id * 2 AS id, 'name ' || id AS name, id % 100 AS score FROM range(380000) r(id)";

  @TempDir static Path shared;
  private static Path snapshot;
  private static Tables duck;
  @TempDir Path directory;

  @BeforeAll
  static void writeSnapshot() throws IOException, SQLException {
    duck = new Tables();
    snapshot = shared.resolve("snapshot");
    Ladle.run(
            "merge",
            "--new-data",
            duck.write(ROWS, shared.resolve("rows")),
            "--target-dir",
            snapshot,
            "--merge-key",
            "id")
        .succeeded();
    Path manifest = snapshot.resolve("_ladle.json");
    Files.writeString(manifest, Files.readString(manifest).replace("SNAPPY", "ZSTD"));
    assertThat(
            duck.rows(
                "SELECT DISTINCT row_group_id FROM parquet_metadata('" + snapshot + "/*.parquet')"))
        .hasSize(3);
  }

  @AfterAll
  static void close() throws SQLException {
    duck.close();
  }

  @Test
  void aChangedValueRewritesOneChunkAndFiltersStillFindEveryRow() throws IOException, SQLException {
    merge(snapshot, "SELECT 300000::BIGINT AS id, 'name 150000' AS name, 777::BIGINT AS score")
        .succeeded();

    assertThat(encodedAgain()).containsExactly("1|score");
    duck.execute(
        "CREATE OR REPLACE TABLE expected AS "
            + ROWS
            + "; UPDATE expected SET score = 777 WHERE id = 300000");
    for (String filter :
        List.of(
            "score = 777",
            "score > 99",
            "id = 0",
            "id BETWEEN 262140 AND 262150",
            "name = 'name 379999'",
            "id > 759990")) {
      assertThat(duck.rows("FROM " + Tables.parquet(directory.resolve("out")) + " WHERE " + filter))
          .as(filter)
          .isNotEmpty()
          .isEqualTo(duck.rows("FROM expected WHERE " + filter));
    }
  }

  @Test
  void anInsertRewritesOneGroup() throws IOException, SQLException {
    merge(snapshot, "SELECT 300001::BIGINT AS id").succeeded();
    assertThat(encodedAgain()).containsExactly("1|id", "1|name", "1|score");
  }

  @Test
  void otherModesCopyWhatTheyLeave() throws IOException, SQLException {
    merge(
            snapshot,
            "SELECT 0::BIGINT AS id",
            "--when-missing",
            "mark",
            "--mark",
            "gone=Y",
            "--delete-when",
            "score < 0")
        .succeeded();
    assertThat(encodedAgain()).containsExactly("0|gone", "1|gone", "2|gone");
  }

  @Test
  void updateAndDeleteCopyWhatTheyLeave() throws IOException, SQLException {
    Path copy = copyOfSnapshot("out");
    Ladle.run("update", copy, "--set", "name = NULL", "--where", "id = 2").succeeded();
    Ladle.run("delete", copy, "--where", "id = 759998").succeeded();
    assertThat(encodedAgain()).containsExactly("0|name", "2|id", "2|name", "2|score");
    assertThat(Duck.rows(copy, "SELECT count(*), count(name) FROM t"))
        .containsExactly("379999|379998");
  }

  @Test
  void aCorruptPageIsNotCarriedOnEvenIfItWouldOnlyBeCopied() throws IOException, SQLException {
    Path damaged = copyOfSnapshot("damaged");
    String chunk =
        " FROM parquet_metadata('"
            + damaged
            + "/*.parquet') WHERE row_group_id = 2 AND path_in_schema = 'name'";
    Path file = Path.of(duck.rows("SELECT file_name" + chunk).get(0));
    byte[] bytes = Files.readAllBytes(file);
    bytes[Integer.parseInt(duck.rows("SELECT data_page_offset + 1000" + chunk).get(0))] ^= 1;
    Files.write(file, bytes);

    merge(damaged, "SELECT 1::BIGINT AS id").refused(file.toString(), "damaged");
    assertThat(directory.resolve("out")).doesNotExist();
  }

  private Path copyOfSnapshot(String name) throws IOException {
    Path copy = Files.createDirectory(directory.resolve(name));
    PathUtils.copyDirectory(snapshot, copy);
    return copy;
  }

  private Ladle.Run merge(Path old, String fresh, String... options)
      throws IOException, SQLException {
    return Ladle.run(
        "merge",
        "--onto",
        old,
        "--new-data",
        duck.write(fresh, directory.resolve("new")),
        "--target-dir",
        directory.resolve("out"),
        "--merge-key",
        "id",
        List.of(options));
  }

  private List<String> encodedAgain() throws SQLException {
    return duck.rows(
        "SELECT row_group_id, path_in_schema FROM parquet_metadata('"
            + directory
            + "/out/*.parquet') WHERE compression = 'ZSTD'");
  }
}

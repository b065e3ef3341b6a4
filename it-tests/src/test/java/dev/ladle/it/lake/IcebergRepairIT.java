package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergRepairIT {
  @TempDir Path temporary;

  @ParameterizedTest
  @ValueSource(strings = {"lost", "cut", "garbled", "deletes"})
  void aBadFileIsNamedAndAFullReadRepairsTheTable(String how) throws Exception {
    Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 1000).load();
    String name = lake.dataFiles().get(0);
    Path file = Path.of(lake.table() + "/data/" + name);
    lake.rename(1, "id = 1").sync(1).succeeded();
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 100, 200, (byte) 7);
    if (how.equals("deletes")) {
      name =
          Duck.query(
                  "SELECT parse_filename(file_name) FROM parquet_schema('"
                      + file.getParent()
                      + "/*') WHERE name = 'pos'")
              .get(0);
      Files.delete(file.resolveSibling(name));
    } else if (how.equals("lost")) {
      Files.delete(file);
    } else {
      Files.write(file, how.equals("cut") ? Arrays.copyOf(bytes, 50) : bytes);
    }

    lake.rename(2, "id = 2").sync(2).refused(name, "--full");
    lake.sync(2, "--full").succeeded();
    lake.assertEqual(2);
    lake.db().execute("DELETE FROM t WHERE id = 9");
    lake.run("erase", "--where", "id = 9").refused("--keep-snapshots");
    lake.rename(3, "id = 3").sync(3, "--verify", "--keep-snapshots", 2).succeeded();
    lake.run("erase", "--where", "id = 9").succeeded();
  }

  @ParameterizedTest
  @CsvSource({"LOCAL, --as-parquetfile", "S3, --as-parquetfile", "LOCAL, --as-orcfile"})
  void switchingOverHidesTheDirectoriesWhereAnErasureStillFindsThem(Disk disk, String format)
      throws Exception {
    Lake lake = Lake.of(disk.newDirectory(temporary), 100);
    lake.sync(0, format).succeeded();
    lake.rename(1, "id = 1").sync(1).succeeded();
    lake.rename(2, "id = 2").sync(2, "--table-format", "iceberg", "--as-parquetfile").succeeded();

    lake.assertEqual(2);
    assertThat(Disk.names(lake.table())).noneMatch(name -> name.startsWith("dt="));
    Location former = lake.table().child("_directories");
    assertThat(Disk.names(former)).containsExactly("dt=" + Lake.day(0), "dt=" + Lake.day(1));
    lake.db().execute("DELETE FROM t WHERE id = 77");
    assertThat(lake.run("erase", "--where", "id = 77").succeeded().out())
        .doesNotContain("beyond reach");
    assertThat(
            Ladle.run(
                    "cat",
                    former.child("dt=" + Lake.day(0)),
                    "--format",
                    "csv",
                    "--where",
                    "id > 70")
                .succeeded()
                .out())
        .contains("n78")
        .doesNotContain("n77");
  }
}

package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A large file in which a merge changes nothing is not written again. */
class UntouchedFilesIT {
  private static final String SUMMARY =
      "SELECT count(*), count(*) FILTER (a = 'new'), count(*) FILTER (a = 'edited') FROM t";

  @TempDir Path temporary;

  private Location rows(Location root, String name, String query) throws Exception {
    Path file = temporary.resolve(name + ".parquet");
    Duck.execute("COPY (" + query + ") TO '" + file + "'");
    root.child(name).makeDirectories();
    root.child(name).child("part.parquet").write(Files.readAllBytes(file));
    return root.child(name);
  }

  @ParameterizedTest
  @EnumSource(
      value = Disk.class,
      names = {"LOCAL", "S3"})
  void eachDayStillStandsAlone(Disk disk) throws Exception {
    Location root = disk.newDirectory(temporary);
    Location first = root.child("first");
    Location second = root.child("second");
    Ladle.run(
            "merge",
            "--new-data",
            rows(
                root,
                "all",
                "SELECT range AS id, sha256(range::TEXT) || sha256((-range - 1)::TEXT) AS a FROM"
                    + " range(800000)"),
            "--merge-key",
            "id",
            "--target-dir",
            first)
        .succeeded();
    List<Object> merge =
        List.of(
            "merge",
            "--new-data",
            rows(root, "new", "SELECT range AS id, 'new' AS a FROM range(799990, 800010)"),
            "--onto",
            first,
            "--merge-key",
            "id",
            "--target-dir");
    Ladle.run(merge, second).succeeded();

    Location oldest = first.child(first.visibleEntries().get(0).name());
    assertThat(second.visibleEntries().get(0).bytes())
        .isEqualTo(first.visibleEntries().get(0).bytes());
    if (disk == Disk.LOCAL) {
      assertThat(Files.getAttribute(Path.of(oldest.toString()), "unix:nlink")).isEqualTo(2);
    }
    Ladle.run("update", second, "--set", "a = 'edited'", "--where", "id = 5").succeeded();
    assertThat(Duck.rows(Disk.download(first, temporary), SUMMARY)).containsExactly("800000|0|0");
    assertThat(Duck.rows(Disk.download(second, temporary), SUMMARY)).containsExactly("800010|20|1");

    if (disk == Disk.LOCAL) {
      try (RandomAccessFile file = new RandomAccessFile(oldest.toString(), "rw")) {
        file.seek(1_000_000);
        file.writeLong(-1);
      }
      Ladle.run(merge, root.child("third")).refused(oldest.name(), "checksum");
    }
  }
}

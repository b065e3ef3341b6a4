package dev.ladle.it.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Targets that cannot take a partition. */
class UnfitTargetsIT {
  @TempDir Path temporary;

  @ParameterizedTest
  @CsvSource({"names, 3", "names, 6", "names, 9", "space, 1000", "space, 450000000"})
  void anHdfsQuotaIsAClearErrorAndKeepsTheOldData(String what, long quota) throws IOException {
    Location target = Disk.HDFS.newDirectory(temporary).child("dt=1");
    merge("1,old\n", target).succeeded();
    Location table = target.parent();
    long unlimited = HdfsConstants.QUOTA_RESET;
    setQuota(
        table, what.equals("names") ? quota : unlimited, what.equals("space") ? quota : unlimited);

    merge("1,new\n", target).refused("quota", "is exceeded", "space");

    assertThat(target.child("part-r-00000").readText()).isEqualTo("1,old\n");
    assertThat(Disk.names(target.parent())).containsExactly("dt=1");
    setQuota(table, unlimited, unlimited);
    merge("1,new\n", target).succeeded();
    assertThat(target.child("part-r-00000").readText()).isEqualTo("1,new\n");
  }

  private static void setQuota(Location directory, long names, long bytes) throws IOException {
    Servers.hdfs().fileSystem().setQuota(Disk.hadoopPath(directory), names, bytes);
  }

  @Test
  void aFileSystemNotKnownToRenameAtomicallyIsReadButNotWritten() throws IOException {
    Path mounted = Files.createDirectory(temporary.resolve("mounted"));
    Files.writeString(mounted.resolve("rows"), "7,read\n");
    List<String> mount = List.of("-D", "fs.viewfs.mounttable.unfit.link./data=" + mounted.toUri());

    merge("1,new\n", "viewfs://unfit/data/table/dt=1", mount).refused("atomic renames", "hdfs://");

    assertThat(mounted.toFile().list()).containsExactly("rows");
    assertThat(
            Ladle.run("cat", "viewfs://unfit/data/rows", "--schema", "id int, name string", mount)
                .succeeded()
                .out())
        .contains("7  read");
  }

  private Ladle.Run merge(String rows, Object target, Object... options) throws IOException {
    return Ladle.run(
        "merge",
        "--new-data",
        Files.writeString(temporary.resolve("rows"), rows),
        "--target-dir",
        target,
        "--delete-target-dir",
        "--merge-key",
        "id",
        "--schema",
        "id int, name string",
        List.of(options));
  }
}

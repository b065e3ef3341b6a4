package dev.ladle.it.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Hdfs;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclStatus;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What belongs to a directory outlives the replacement of its rows, or the run is refused. */
class DirectorySettingsIT {
  @TempDir java.nio.file.Path local;
  private TestDatabase database;
  private DistributedFileSystem hdfs;
  private Path target;

  @BeforeEach
  void createTarget() throws Exception {
    database =
        TestDatabase.create()
            .execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    hdfs = Servers.hdfs().fileSystem();
    target = new Path(Servers.hdfs().uri("/" + database.name() + "/out"));
    hdfs.mkdirs(target);
  }

  private Ladle.Run load(Object directory, String... options) {
    return Ladle.run(
        "import",
        database.login(),
        "--table",
        "t",
        "-m",
        1,
        "--target-dir",
        directory,
        List.of(options));
  }

  @Test
  void quotaAclStoragePolicyAndAttributesAreKept() throws Exception {
    hdfs.setQuota(target, 100, 1L << 40);
    hdfs.modifyAclEntries(
        target,
        AclEntry.parseAclSpec("user:analyst:r-x,default:user:analyst:r-x,other::---", true));
    hdfs.setStoragePolicy(target, "ONE_SSD");
    hdfs.setXAttr(target, "user.team", new byte[] {1});
    hdfs.setOwner(target, "hive", "analysts");
    AclStatus access = hdfs.getAclStatus(target);

    load(target, "--delete-target-dir").succeeded();
    load(target, "--append").succeeded();

    assertThat(hdfs.getQuotaUsage(target).getQuota()).isEqualTo(100);
    assertThat(hdfs.getQuotaUsage(target).getSpaceQuota()).isEqualTo(1L << 40);
    assertThat(hdfs.getAclStatus(target)).isEqualTo(access);
    assertThat(hdfs.getStoragePolicy(target).getName()).isEqualTo("ONE_SSD");
    assertThat(hdfs.getXAttr(target, "user.team")).containsExactly(1);
    assertThat(hdfs.getAclStatus(new Path(target, "part-m-00000")).getEntries().toString())
        .contains("analyst");
  }

  @Test
  void theRootOfAnEncryptionZoneIsRefusedAndADirectoryInsideIsEncrypted() throws Exception {
    hdfs.createEncryptionZone(target, Hdfs.KEY);

    load(target, "--delete-target-dir").refused("encryption zone", "inside it");
    assertThat(hdfs.getEZForPath(target)).isNotNull();
    assertThat(hdfs.listStatus(target.getParent())).hasSize(1);

    Path inside = new Path(target, "t");
    load(inside).succeeded();
    load(inside, "--delete-target-dir").succeeded();
    assertThat(hdfs.getFileStatus(new Path(inside, "part-m-00000")).isEncrypted()).isTrue();
  }

  @Test
  void aDirectoryThatAllowsSnapshotsIsRefused() throws Exception {
    hdfs.allowSnapshot(target);

    load(target, "--delete-target-dir").refused("snapshots", "inside it");

    assertThat(hdfs.getFileStatus(target).isSnapshotEnabled()).isTrue();
  }

  @Test
  void aLocalDirectoryKeepsItsPermissions() throws Exception {
    java.nio.file.Path directory = Files.createDirectory(local.resolve("out"));
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-----"));

    load(directory, "--delete-target-dir").succeeded();

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
        .isEqualTo("rwxr-----");
  }

  @ParameterizedTest
  @CsvSource({"52434601, RCFile", "53455106216f7267, SequenceFile"})
  void filesOfAnotherFormatAreNamedAndNotAddedTo(String start, String format) throws Exception {
    java.nio.file.Path directory = Files.createDirectory(local.resolve("out"));
    Files.write(directory.resolve("000000_0"), HexFormat.of().parseHex(start));

    load(directory, "--append").refused(format);
    Ladle.run("cat", directory).refused(format);
    Ladle.run("export", database.login(), "--table", "t", "--export-dir", directory)
        .refused(format);

    assertThat(directory.toFile().list()).containsExactly("000000_0");
  }
}

package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.it.cluster.SiteDirectory;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.LocalS3;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/** Plain directories on a real S3 server. */
class S3IT {
  @TempDir Path temporary;
  private Location root;

  @BeforeEach
  void newDirectory() throws IOException {
    root = Disk.S3.newDirectory(temporary);
  }

  private List<String> rows(Location partition) throws IOException, SQLException {
    return Duck.rows(Disk.download(partition, temporary), Lake.EVERY_ROW);
  }

  private List<MultipartUpload> uploads() throws IOException {
    return Servers.s3()
        .client()
        .listMultipartUploads(request -> request.bucket("lake"))
        .uploads()
        .stream()
        .filter(upload -> upload.key().startsWith(root.name()))
        .toList();
  }

  private Location through(S3Relay relay) {
    return new Storage(Map.of(), List.of(), Map.of("fs.s3a.endpoint", relay.endpoint()))
        .resolve(root + "/file");
  }

  @Test
  void nightsRerunsRetentionAndEveryReaderWork() throws Exception {
    Lake lake = Lake.of(root, 100);
    Location day = lake.table().child("dt=" + Lake.day(2));
    lake.sync(0).succeeded();
    lake.rename(1, "id = 1").sync(1).succeeded();
    lake.rename(2, "id = 2").sync(2).succeeded();
    lake.rename(2, "id = 3").sync(2, "--force", "--verify", "--keep-snapshots", 2).succeeded();
    assertThat(rows(day)).isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    assertThat(Disk.names(lake.table()))
        .containsExactly(".ladle-settings.json", "dt=" + Lake.day(1), "dt=" + Lake.day(2));
    assertThat(Disk.names(day)).hasSize(4).contains("_SUCCESS", "_ladle.json");
    lake.run("rebuild", "--from", Lake.day(2)).succeeded();
    Ladle.run("status", root).succeeded();
    Ladle.run(
            "diff",
            lake.table().child("dt=" + Lake.day(1)),
            day,
            "--output",
            root.child("diff.csv"))
        .exited(3);
    assertThat(root.child("diff.csv").readText()).contains("day2");
    Ladle.run("delete", day, "--where", "id > 1").succeeded();
    assertThat(rows(day)).containsExactly("1|day1");
  }

  @Test
  void importsAppendMergeAndExportUnderAnAwkwardName() throws Exception {
    Lake lake = Lake.of(root, 4);
    Location target = root.child("a b+勺=1%20");
    List<Object> command =
        List.of(
            "import",
            lake.db().login(),
            "--table",
            "t",
            "--target-dir",
            target,
            "--as-parquetfile");
    Ladle.run(command, "--where", "id <= 2").succeeded();
    Ladle.run(command).refused("already exists");
    Ladle.run(command, "--where", "id > 2", "--append").succeeded();
    assertThat(Datasets.partitionAt(target).orElseThrow().data().rows()).isEqualTo(4);
    lake.rename(1, "id = 1");
    Ladle.run(
            command,
            "--incremental",
            "lastmodified",
            "--check-column",
            "u",
            "--last-value",
            "2024-03-01",
            "--merge-key",
            "id")
        .succeeded();
    assertThat(rows(target)).isEqualTo(lake.db().rows(Lake.EVERY_ROW));
    lake.db().execute("TRUNCATE t");
    Ladle.run("export", lake.db().login(), "--table", "t", "--export-dir", target).succeeded();
    assertThat(lake.db().rows(Lake.EVERY_ROW)).isEqualTo(rows(target));
    assertThat(Disk.names(root)).containsExactly(target.name());
  }

  @Test
  void theSiteFileGivesTheKeysTheEndpointAndTheDefaultBucket() throws Exception {
    Lake lake = Lake.of(root, 3);
    Map<String, String> site = new HashMap<>(Servers.s3().hadoopSettings());
    site.putAll(
        Map.of(
            "fs.defaultFS",
            "s3a://lake",
            "fs.s3a.secret.key",
            "marker-Wrong",
            "fs.s3a.bucket.lake.secret.key",
            LocalS3.SECRET_KEY));
    new SiteDirectory(temporary).write("core-site.xml", site);
    Map<String, String> environment =
        Map.of(
            "HADOOP_CONF_DIR",
            temporary.toString(),
            "AWS_SECRET_ACCESS_KEY",
            "wrong",
            "AWS_ENDPOINT_URL",
            "http://127.0.0.1:" + Programs.freePort());
    List<Object> command =
        List.of(
            "sync",
            lake.db().login(),
            "--table",
            "t",
            "--dt",
            Lake.day(0),
            "--verbose",
            "--warehouse-dir");
    assertThat(Ladle.start(environment, command, "/" + root.name()).finish().succeeded().err())
        .doesNotContain("marker-");
    assertThat(rows(lake.table().child("dt=" + Lake.day(0)))).hasSize(3);
  }

  @Test
  void badSettingsAreNamedAndNoSecretIsShown() throws IOException {
    assertThat(
            Ladle.run(
                    "status",
                    root,
                    "-D",
                    "fs.s3a.access.key=etl",
                    "-D",
                    "fs.s3a.secret.key=marker-Wrong")
                .refused("credentials")
                .err())
        .doesNotContain("marker-");
    assertThat(Ladle.run("status", "s3://etl:marker-Pw1@lake/x").misused("s3://BUCKET/PATH").err())
        .doesNotContain("marker-");
    Ladle.run("status", "s3://absent/x").refused("bucket absent does not exist");
    Ladle.run("status", root, "-D", "fs.s3a.encryption.algorithm=SSE-C").refused("does not write");
    Ladle.run("status", root, "-D", "fs.s3a.access.key=etl").refused("go together");
  }

  @Test
  void aLargeFileSurvivesCutConnectionsAndIsCopiedInParts() throws IOException {
    byte[] bytes = new byte[70 << 20];
    new Random(1).nextBytes(bytes);
    AtomicInteger requests = new AtomicInteger();
    try (S3Relay relay = S3Relay.cutting(request -> requests.incrementAndGet() % 5 == 0)) {
      Location file = through(relay);
      try (OutputStream out = file.create()) {
        out.write(bytes);
      }
      file.renameTo(file.parent().child("moved"));
      try (InputStream in = file.parent().child("moved").read()) {
        assertThat(Arrays.equals(in.readAllBytes(), bytes)).isTrue();
      }
    }
    assertThat(Disk.names(root)).containsExactly("moved");
  }

  @Test
  void anUploadThatFailsIsAbortedAndShowsNothing() throws IOException {
    try (S3Relay relay = S3Relay.cutting(request -> request.contains("partNumber=2"))) {
      assertThatThrownBy(
              () -> {
                try (OutputStream out = through(relay).create()) {
                  out.write(new byte[20 << 20]);
                }
              })
          .isInstanceOf(IOException.class);
    }
    assertThat(root.exists()).isFalse();
    assertThat(uploads()).isEmpty();
  }

  @Test
  void theNextRunAbortsTheUploadOfOneThatWasKilled() throws Exception {
    Lake lake = Lake.of(root, 3);
    root.child("dwd_t/.dt=" + Lake.day(0) + ".ladle-new-1/files/.read-0")
        .create()
        .write(new byte[9 << 20]);
    assertThat(uploads()).hasSize(1);
    lake.sync(0).succeeded();
    assertThat(uploads()).isEmpty();
  }

  @Test
  void aLockOfAnotherHostHoldsAndOneThatWasTakenOverPublishesNothing() throws IOException {
    Location file = root.child(".ladle-table-lock");
    try (var lock = new DirectoryTable(root).lock(Reporter.NONE)) {
      file.writeText(
          "process 99999999 on edge-2 since 2024-03-01T00:00:00Z (pid space pid:[1])\n1");
      assertThatThrownBy(lock::checkHeld).hasMessageContaining("took over the lock");
    }
    assertThatThrownBy(() -> new DirectoryTable(root).lock(Reporter.NONE))
        .hasMessageContainingAll("edge-2", "within two minutes");
  }
}

package dev.ladle.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** bin/ladle on a name service with two NameNodes, known to it only from the site files. */
class HiveOnHaHdfsIT {
  @AutoClose private static HaHdfs hdfs;
  private static Orders orders;

  @TempDir Path files;

  @BeforeAll
  static void start() throws Exception {
    hdfs = new HaHdfs();
    orders = Orders.create();
  }

  @Test
  void aLoadSurvivesTheLossOfItsNameNode() throws Exception {
    try (Metastore metastore = Metastore.start(HiveVersion.HIVE_4_0, hdfs);
        SqlSession hive = SqlSession.hive(metastore, ZoneOffset.UTC)) {
      Ladle.Started load =
          Ladle.start(
              hdfs.site().environment(),
              Orders.sync("/shop", Orders.FIRST_DAY),
              orders.database().login(),
              "--hive-database",
              "shop",
              Orders.lasting(10));
      Orders.awaitReading(load, hdfs.fileSystem(), "/shop");
      Sockets.assertLoopbackOnly();
      String partition = "/shop/dwd_orders/dt=" + Orders.FIRST_DAY;
      assertThat(hdfs.fileSystem().exists(path(partition)))
          .as("published before the failover")
          .isFalse();
      hdfs.failOver();
      load.finish().succeeded();

      orders.assertCopiedTo(hdfs.fileSystem(), partition, files);
      assertThat(hive.run("select note from shop.dwd_orders where id = 60000"))
          .containsExactly(List.of("订单 60000"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void publishedFilesHaveTheRightsOfADirectWrite(boolean defaultAcl) throws Exception {
    FileSystem superuser = hdfs.fileSystem();
    String root = "/rights-" + defaultAcl;
    superuser.mkdirs(path(root));
    superuser.setOwner(path(root), "etl", "analysts");
    if (defaultAcl) {
      superuser.modifyAclEntries(
          path(root), AclEntry.parseAclSpec("default:user:bi:r-x,default:other::---", true));
    }
    Map<String, String> environment = new HashMap<>(hdfs.site().environment());
    environment.put("HADOOP_USER_NAME", "etl");
    Ladle.start(
            environment,
            Orders.sync(root, Orders.FIRST_DAY),
            orders.database().login(),
            "-D",
            "fs.permissions.umask-mode=027")
        .finish()
        .succeeded();

    FsPermission.setUMask(superuser.getConf(), new FsPermission("027"));
    try (FileSystem direct =
        FileSystem.newInstance(superuser.getUri(), superuser.getConf(), "etl")) {
      direct.mkdirs(path(root + "/direct/dt=1"));
      direct.create(path(root + "/direct/dt=1/file")).close();
    }
    String partition = root + "/dwd_orders/dt=" + Orders.FIRST_DAY;
    assertThat(rights(path(partition)))
        .contains("analysts")
        .isEqualTo(rights(path(root + "/direct/dt=1")));
    FileStatus[] published = superuser.listStatus(path(partition));
    assertThat(published).hasSize(3);
    for (FileStatus file : published) {
      assertThat(rights(file.getPath())).isEqualTo(rights(path(root + "/direct/dt=1/file")));
    }
  }

  private static String rights(org.apache.hadoop.fs.Path path) throws IOException {
    return hdfs.fileSystem().getFileStatus(path).getPermission()
        + " "
        + hdfs.fileSystem().getAclStatus(path);
  }

  private static org.apache.hadoop.fs.Path path(String name) {
    return new org.apache.hadoop.fs.Path(name);
  }
}

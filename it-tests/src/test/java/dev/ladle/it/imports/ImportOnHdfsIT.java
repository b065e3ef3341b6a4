package dev.ladle.it.imports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.servers.Hdfs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportOnHdfsIT extends Shop {
  private static String text(Hdfs hdfs, String file) throws IOException {
    try (InputStream in = hdfs.fileSystem().open(new org.apache.hadoop.fs.Path(file))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-fs", "-D", "-conf"})
  void hadoopsOptionsChooseTheFileSystem(String option) throws Exception {
    Hdfs hdfs = Servers.hdfs();
    Path site =
        Files.writeString(
            directory.resolve("site.xml"),
            "<configuration><property><name>fs.defaultFS</name><value>"
                + hdfs.uri("")
                + "</value></property></configuration>");
    Object value =
        Map.of("-fs", hdfs.uri(""), "-D", "fs.defaultFS=" + hdfs.uri(""), "-conf", site)
            .get(option);
    String root = "/" + database.name();
    hdfs.fileSystem().create(new org.apache.hadoop.fs.Path(root + "/empty-password")).close();
    List<Object> command =
        List.of(
            "import",
            option,
            value,
            database.login(),
            "--password-file",
            root + "/empty-password",
            "--table",
            "orders",
            "--warehouse-dir",
            root);

    Ladle.run(command, "--where", "id = 1").succeeded();
    Ladle.run(command, Output.words("--incremental append --check-column id --last-value 1"))
        .succeeded();
    assertThat(text(hdfs, root + "/orders/part-m-00001").lines()).isEqualTo(ORDERS.subList(1, 4));

    Ladle.run(
            command,
            Output.words("--incremental lastmodified --check-column changed --merge-key id"))
        .succeeded();
    assertThat(text(hdfs, root + "/orders/part-r-00000").lines()).isEqualTo(ORDERS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--as-parquetfile", "-z"})
  void exportReadsTheRowsBack(String format) throws Exception {
    List<Object> site = List.of("-fs", Servers.hdfs().uri(""), database.login());
    String files = "/" + database.name();
    database.execute("CREATE TABLE copy LIKE orders");
    Ladle.run("import", site, "--table", "orders", "--target-dir", files, format).succeeded();

    for (String path : List.of(files, files + "/part-*")) {
      database.execute("DELETE FROM copy");
      Ladle.run("export", site, "--table", "`copy`", "--export-dir", path).succeeded();
      assertThat(database.rows("SELECT * FROM copy ORDER BY id"))
          .isEqualTo(database.rows("SELECT * FROM orders ORDER BY id"));
    }
  }

  @Test
  void aTableGoesToTheUsersHomeByDefault() throws Exception {
    Hdfs hdfs = Servers.hdfs();
    database.execute("RENAME TABLE orders TO " + database.name());

    Ladle.run("import", "-fs", hdfs.uri(""), database.login(), "--table", database.name(), "-m", 1)
        .succeeded();

    assertThat(
            text(
                    hdfs,
                    hdfs.fileSystem().getHomeDirectory() + "/" + database.name() + "/part-m-00000")
                .lines())
        .isEqualTo(ORDERS);
  }
}

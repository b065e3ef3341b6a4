package dev.ladle.bench;

import dev.ladle.testkit.servers.Hdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A directory in HDFS. */
record HdfsStore(Hdfs hdfs, String path) implements Store {
  @Override
  public String address() {
    return hdfs.uri(path);
  }

  @Override
  public Store child(String name) {
    return new HdfsStore(hdfs, path + "/" + name);
  }

  @Override
  public void delete() throws IOException {
    hdfs.fileSystem().delete(new org.apache.hadoop.fs.Path(path), true);
  }

  @Override
  public Path local() throws IOException {
    Path copy = Files.createTempDirectory("from-hdfs").resolve("copy");
    hdfs.fileSystem()
        .copyToLocalFile(
            new org.apache.hadoop.fs.Path(path), new org.apache.hadoop.fs.Path(copy.toUri()));
    return copy;
  }
}

package dev.ladle.testkit;

import dev.ladle.testkit.servers.Hdfs;
import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The MySQL and the HDFS that the tests of one JVM share. Each starts when first needed. */
public final class Servers {
  private static @Nullable MySqlServer mysql;
  private static @Nullable Hdfs hdfs;

  private Servers() {}

  public static synchronized MySqlServer mysql() throws IOException {
    if (mysql == null) {
      mysql = MySqlServer.start();
    }
    return mysql;
  }

  public static synchronized Hdfs hdfs() throws IOException {
    if (hdfs == null) {
      hdfs = new Hdfs();
    }
    return hdfs;
  }
}

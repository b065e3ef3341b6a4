package dev.ladle.it;

import dev.ladle.servers.Hdfs;
import dev.ladle.servers.MySqlServer;
import java.io.IOException;

/** The MySQL and the HDFS that the tests of one JVM share. Each starts when first needed. */
public final class Servers {
  private static MySqlServer mysql;
  private static Hdfs hdfs;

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

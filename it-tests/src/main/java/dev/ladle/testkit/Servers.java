package dev.ladle.testkit;

import dev.ladle.testkit.servers.Hdfs;
import dev.ladle.testkit.servers.LocalFirebird;
import dev.ladle.testkit.servers.LocalPostgres;
import dev.ladle.testkit.servers.LocalS3;
import dev.ladle.testkit.servers.Moto;
import dev.ladle.testkit.servers.MySqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The servers that the tests of one JVM share. Each starts when first needed. */
public final class Servers {
  private static @Nullable MySqlServer mysql;
  private static @Nullable Hdfs hdfs;

  private static @Nullable LocalPostgres postgres;
  private static @Nullable LocalFirebird firebird;
  private static @Nullable LocalS3 s3;
  private static @Nullable Moto moto;
  private static int databases;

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

  public static synchronized LocalPostgres postgres() throws IOException {
    if (postgres == null) {
      postgres = LocalPostgres.start();
    }
    return postgres;
  }

  public static synchronized JdbcDatabase newPostgresDatabase() throws IOException, SQLException {
    return postgres().create("test" + ++databases);
  }

  public static synchronized JdbcDatabase newFirebirdDatabase() throws IOException {
    if (firebird == null) {
      firebird = new LocalFirebird();
    }
    return firebird.create("test" + ++databases);
  }

  public static synchronized JdbcDatabase newDerbyDatabase() {
    return new JdbcDatabase("jdbc:derby:memory:test" + ++databases + ";create=true", "app", "");
  }

  /** {@code mode} is the database that H2 imitates, such as Oracle. */
  public static synchronized JdbcDatabase newH2Database(String mode) {
    return new JdbcDatabase(
        "jdbc:h2:mem:test" + ++databases + ";DB_CLOSE_DELAY=-1;MODE=" + mode, "sa", "");
  }

  public static synchronized LocalS3 s3() throws IOException {
    if (s3 == null) {
      s3 = new LocalS3();
    }
    return s3;
  }

  /**
   * Returns the variables with which a process reaches the S3 server if one runs, and otherwise
   * none.
   */
  static synchronized Map<String, String> s3Environment() {
    return s3 == null ? Map.of("AWS_EC2_METADATA_DISABLED", "true") : s3.environment();
  }

  /** The S3 server starts too, and sets this JVM's credentials. */
  public static synchronized Moto moto() throws IOException {
    s3();
    if (moto == null) {
      moto = new Moto();
    }
    return moto;
  }
}

package dev.ladle.demo;

import static java.util.Objects.requireNonNull;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.servers.Hdfs;
import dev.ladle.testkit.servers.LocalPostgres;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.MySqlServer;
import dev.ladle.testkit.servers.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A full load and two nights of changes, on throw-away servers. */
public final class Demo {
  /** Tells {@code bin/demo} to fetch MariaDB and try again. */
  private static final int NO_SERVER = 75;

  private static final Path LADLE = Path.of(System.getProperty("ladle.home"), "bin", "ladle");

  private final JdbcDatabase database;
  private final String warehouse;

  private Demo(JdbcDatabase database, String warehouse) {
    this.database = database;
    this.warehouse = warehouse;
  }

  public static void main(String[] arguments) throws IOException, SQLException {
    boolean onHdfs = List.of(arguments).contains("--hdfs");
    boolean postgres = List.of(arguments).contains("--postgres");
    if (!Set.of("--hdfs", "--postgres").containsAll(List.of(arguments))) {
      System.err.println("Usage: bin/demo [--hdfs] [--postgres]");
      System.exit(2);
    }
    System.out.println("Starting a throw-away database" + (onHdfs ? " and HDFS." : "."));
    Path folder = Path.of(System.getProperty("ladle.home"), "target", "demo");
    try (MySqlServer mysql = postgres ? null : startMySql();
        LocalPostgres other = postgres ? LocalPostgres.start() : null;
        Hdfs hdfs = onHdfs ? new Hdfs() : null) {
      if (hdfs == null) {
        Programs.delete(folder);
      }
      new Demo(
              other == null ? createSchool(requireNonNull(mysql)) : other.create("school"),
              hdfs == null ? folder.toString() : hdfs.uri("/warehouse/school"))
          .run();
    } catch (MySqlInstallation.NotFoundException e) {
      System.err.println(e.getMessage());
      System.exit(NO_SERVER);
    }
    System.out.println(
        onHdfs
            ? "\nBoth servers have stopped."
            : "\nThe database has stopped. The files are in " + folder + ".");
    // HDFS leaves threads behind.
    System.exit(0);
  }

  private static MySqlServer startMySql() throws IOException {
    return Boolean.getBoolean("ladle.demo.mariadb") ? new EmbeddedMariaDb() : MySqlServer.start();
  }

  private void run() throws IOException, SQLException {
    day(
        "2023-01-09",
        "The first run is a full load.",
        """
        CREATE TABLE student_test (
          id INT PRIMARY KEY, name VARCHAR(20), score INT,
          lastmodify_time DATETIME NOT NULL);
        CREATE INDEX changed ON student_test (lastmodify_time);
        INSERT INTO student_test VALUES
          (1, 'Ada', 71, '2023-01-08 09:00:00'), (2, 'Ben', 64, '2023-01-08 09:05:00'),
          (3, 'Chen', 88, '2023-01-09 14:30:00');
        """);
    day(
        "2023-01-10",
        "One row changes and one is new.",
        """
        UPDATE student_test SET score = 79, lastmodify_time = '2023-01-10 10:15:00' WHERE id = 2;
        INSERT INTO student_test VALUES (4, 'Dara', NULL, '2023-01-10 16:45:00');
        """);
    day(
        "2023-01-11",
        "One row changes and one is deleted.",
        """
        UPDATE student_test SET score = 93, lastmodify_time = '2023-01-11 08:20:00' WHERE id = 4;
        DELETE FROM student_test WHERE id = 1;
        """);
    System.out.println("\n== Is the copy right?");
    ladle(
        "verify",
        "--connect",
        database.url(),
        "--username",
        database.user(),
        "--warehouse-dir",
        warehouse);
    ladle("status", warehouse);
  }

  private void day(String day, String story, String changes) throws IOException, SQLException {

    String script =
        database.url().contains("postgresql") ? changes.replace("DATETIME", "TIMESTAMP") : changes;
    System.out.print("\n== " + day + ". " + story + "\n\n" + script);
    database.execute(script.strip().split(";\\s*"));
    ladle(
        "sync",
        "--connect",
        database.url(),
        "--username",
        database.user(),
        "--warehouse-dir",
        warehouse,
        "--dt",
        day);
    ladle("cat", warehouse + "/dwd_student_test/dt=" + day);
  }

  private static void ladle(String... arguments) throws IOException {
    System.out.println("\n$ ladle " + String.join(" ", arguments));
    System.out.print(
        Programs.run(Stream.concat(Stream.of(LADLE.toString()), Stream.of(arguments)).toList()));
  }

  private static JdbcDatabase createSchool(MySqlServer server) throws SQLException {
    server.execute("", "CREATE DATABASE school CHARACTER SET utf8mb4");
    return new JdbcDatabase(server.url("school"), "root", "");
  }
}

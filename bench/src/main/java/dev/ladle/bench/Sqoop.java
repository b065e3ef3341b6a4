package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlInstallation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Sqoop 1.4.7 on Java 8 and Hadoop's local runner, with two mappers at once, as a peer. */
final class Sqoop {
  private Sqoop() {}

  static Contender importAll(Table table, Output output) throws IOException {
    return importing(table, output, List.of());
  }

  static Contender importDay(Table table, LocalDate day, Output output) throws IOException {
    return importing(table, output, List.of("--where", Table.changedOn(day)));
  }

  private static Contender importing(Table table, Output output, List<String> filter)
      throws IOException {
    Path jdk = MySqlInstallation.fromCondaForge("openjdk=8");
    // Sqoop compiles a record class here, which the local runner finds only on the class path.
    String scratch = Files.createTempDirectory("sqoop").toString();
    List<String> command =
        new ArrayList<>(
            List.of(
                jdk.resolve("bin/java").toString(),
                "-Xmx1g",
                "-Dlog4j.configuration=" + Sqoop.class.getResource("/bench/sqoop-log4j.properties"),
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                scratch + File.pathSeparator + PeerJars.resolve("sqoop"),
                "org.apache.sqoop.Sqoop",
                "import",
                "-Dhadoop.tmp.dir=" + scratch,
                "-Dmapreduce.jobtracker.staging.root.dir=" + scratch,
                "-Dmapreduce.local.map.tasks.maximum=2",
                "-Dmapreduce.client.progressmonitor.pollinterval=50",
                "--connect",
                table.url() + "?useSSL=false&characterEncoding=UTF-8",
                "--username",
                "root",
                "--table",
                "orders",
                // On MySQL 8, Sqoop sometimes orders the columns alphabetically.
                "--columns",
                String.join(",", output.expected().columns().keySet()),
                "--num-mappers",
                "2",
                "--bindir",
                scratch,
                "--outdir",
                scratch + "/source",
                "--hadoop-mapred-home",
                scratch,
                "--target-dir",
                output.directory().address()));
    command.addAll(filter);
    return new Contender("sqoop import", command, output);
  }
}

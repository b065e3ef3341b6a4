package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static dev.ladle.testkit.Nightly.completeUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.LocalMySql;
import dev.ladle.testkit.servers.MySqlInstallation;
import dev.ladle.testkit.servers.MySqlServer;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaIT {
  @TempDir Path root;

  @Test
  void rowsThatAReplicaAppliesLateArriveOnALaterNight() throws Exception {
    Path mysqld = MySqlInstallation.findServer();
    try (MySqlServer source = new LocalMySql(mysqld, "--server-id=1", "--log-bin=log");
        MySqlServer replica = new LocalMySql(mysqld, "--server-id=2", "--read-only")) {
      replica.execute(
          "",
          "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = "
              + source.port()
              + ", SOURCE_USER = 'root'; START REPLICA");
      TestDatabase primary =
          TestDatabase.on(source)
              .execute(
                  "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), u DATETIME, KEY (u));"
                      + " INSERT INTO t VALUES (1, 'a', '2024-02-29 10:00')");
      Nightly table = new Nightly(new TestDatabase(replica, primary.name()), root);
      awaitRows(table, 1);
      table.loaded("--lookback", "0s");

      replica.execute("", "STOP REPLICA");
      primary.execute("INSERT INTO t VALUES (2, 'stopped', '2024-03-01 10:00')");
      assertThat(table.sync(FIRST, "--lookback", "0s").succeeded().err())
          .contains("not applying changes");
      assertThat(table.names(FIRST)).containsExactly("1|a");

      // It reports a delay of seconds, while by the rows' stamps it is days behind.
      replica.execute("", "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 3600; START REPLICA");
      table.sync(SECOND, "--lookback", "0s").succeeded();
      assertThat(table.names(SECOND)).containsExactly("1|a");

      replica.execute(
          "", "STOP REPLICA; CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 0; START REPLICA");
      awaitRows(table, 2);
      table.sync(THIRD, "--lookback", "0s").succeeded();
      assertThat(table.names(THIRD)).containsExactly("1|a", "2|stopped");
      assertThat(completeUntil(table.snapshot(THIRD))).isEqualTo("2024-03-01T10:00Z");
    }
  }

  private static void awaitRows(Nightly table, int rows) {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> table.db().rows("SELECT id FROM t").size() == rows);
  }
}

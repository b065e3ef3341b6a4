package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** URLs that name several hosts. */
class HostsIT {
  @TempDir Path root;

  private static String address(Relay relay) {
    return relay.login("").get(1).replaceFirst("jdbc:mysql://([^/]*)/.*", "$1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"jdbc:mysql://", "jdbc:mysql:loadbalance://", "jdbc:mysql:replication://"})
  void oneHostServesTheWholeRun(String scheme) throws Exception {
    TestDatabase database = Tables.numbered(24_000).execute("CREATE TABLE back LIKE t");
    try (Relay first = new Relay(database);
        Relay second = new Relay(database)) {
      List<String> login =
          List.of(
              "--connect",
              scheme + address(first) + "," + address(second) + "/" + database.name(),
              "--username",
              "root");

      Copier.IMPORT.copy(root, login, "--table", "t", "--consistent").holdsIdsUpTo(24_000);
      Copier.Copy copy = Copier.SYNC.copy(root, login, "--table", "t", "--verify");
      copy.holdsIdsUpTo(24_000);
      Ladle.run("export", login, "--table", "back", "--export-dir", copy.partition()).succeeded();

      assertThat(database.rows("SELECT COUNT(*) FROM back")).containsExactly("24000");
      assertThat(first.mostOpen()).isGreaterThan(1);
      assertThat(second.mostOpen()).isZero();
    }
  }

  @Test
  void aHostThatIsDownIsPassedOverAndTheNextOneEndsTheQueries() throws Exception {
    TestDatabase database = Tables.numbered(10);
    String url = database.url().replace("//", "//127.0.0.1:" + Programs.freePort() + ",");
    String running =
        "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT"
            + " `id`%BENCHMARK%'";
    FutureTask<Copier.Copy> copy =
        new FutureTask<>(
            () ->
                Copier.text(
                    root,
                    "--connect",
                    url,
                    "--username",
                    "root",
                    "--table",
                    "t",
                    "-m",
                    1,
                    "--where",
                    "BENCHMARK(20000000, SHA2(pad, 512)) = 1"));
    Thread run = new Thread(copy);
    run.start();
    await().until(() -> !database.rows(running).isEmpty());

    run.interrupt();

    copy.get().run().refused("Trying the next host", "The run was stopped");
    await().until(() -> database.rows(running).isEmpty());
  }
}

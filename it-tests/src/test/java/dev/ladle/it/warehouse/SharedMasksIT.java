package dev.ladle.it.warehouse;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The masks and exclusions of a file's top level reach every table that has the column. */
class SharedMasksIT {
  @TempDir Path root;
  private TestDatabase db;

  @BeforeEach
  void create() throws Exception {
    db =
        TestDatabase.create()
            .execute(
                "CREATE TABLE users (id INT PRIMARY KEY, email TEXT, password TEXT, phone TEXT,"
                    + " note TEXT); INSERT INTO users VALUES (1, 'ann@example.com', 'hunter2',"
                    + " '5551234', 'n'); CREATE TABLE items (id INT PRIMARY KEY); INSERT INTO items"
                    + " VALUES (1)");
  }

  private Ladle.Run sync(String day, String topLevel, String ofUsers, Object... options)
      throws IOException {
    Path file =
        Files.writeString(
            root.resolve("nightly.yaml"),
            "connect: %s\nusername: root\nwarehouse-dir: %s\n%s\ntables:\n  - table: items\n  - {table: users, %s}\n"
                .formatted(db.url(), root.resolve("w"), topLevel, ofUsers));
    return Ladle.run("sync", "--config", file, "--dt", day, List.of(options));
  }

  @Test
  void theyAddUpAndSpareATableThatLacksTheColumn() throws Exception {
    String top = "mask: email=null\nexclude-columns: password";
    String own = "mask: phone=last4, exclude-columns: note";
    sync(EVE, top, own, "--only", "items").succeeded();
    sync(EVE, top, own).succeeded();
    assertThat(Duck.rows(root.resolve("w/dwd_users/dt=" + EVE)))
        .singleElement()
        .asString()
        .matches("1\\|NULL\\|\\D*1234");
    db.execute(
        "ALTER TABLE items ADD price INT DEFAULT 5, ADD password INT DEFAULT 7, ADD email INT"
            + " DEFAULT 8");
    sync(FIRST, top, own).succeeded();
    assertThat(Duck.rows(root.resolve("w/dwd_items/dt=" + FIRST))).containsExactly("1|5|NULL");
  }

  @ParameterizedTest
  @CsvSource({
    "exclude-columns: pasword, ''",
    "mask: pasword=null, ''",
    "'', exclude-columns: pasword"
  })
  void aNameThatNoTableHasStopsTheRun(String topLevel, String ofUsers) throws Exception {
    sync(EVE, topLevel, ofUsers).refused("pasword", "no such column");
    assertThat(root.resolve("w/dwd_users/dt=" + EVE)).doesNotExist();
  }

  @Test
  void aServersErrorQuotesNoMaskedValue() throws Exception {
    sync(EVE, "mask: email=null", "").succeeded();
    Ladle.Run run =
        sync(FIRST, "mask: email=null", "add-column: 'x=UUID_TO_BIN(email)'", "--verbose", "--json")
            .exited(1);
    assertThat(
            run.err()
                + run.out()
                + Files.readString(root.resolve("w/dwd_users/.ladle-failure.json")))
        .contains("SQLSTATE")
        .doesNotContain("ann@");
  }

  @Test
  void aFinishedTableIsInTheLogWhileTheNextOneWaits() throws Exception {
    sync(EVE, "", "").succeeded();
    try (Connection blocker = db.connect();
        Statement statement = blocker.createStatement()) {
      statement.execute("LOCK TABLES users WRITE");
      Ladle.Started run =
          Ladle.start(Map.of(), "sync", "--config", root.resolve("nightly.yaml"), "--dt", FIRST);
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> Files.readString(run.out()).contains("items " + FIRST));
      run.process().destroy();
      assertThat(run.finish().out()).contains("items " + FIRST).doesNotContain("users");
    }
  }
}

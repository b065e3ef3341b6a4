package dev.ladle.it.erase;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.TestDatabase;
import dev.ladle.testkit.Traces;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One command erases people from every table of a config file. */
class WarehouseEraseIT {
  @TempDir Path temporary;
  private TestDatabase db;
  private Path config;

  @BeforeEach
  void copy() throws Exception {
    db =
        TestDatabase.create()
            .execute(
                """
                CREATE TABLE users (id INT PRIMARY KEY, name TEXT); INSERT INTO users VALUES (1, 'Ann'), (77, 'Zoe'), (78, 'Yves');
                CREATE TABLE mails (id INT PRIMARY KEY, sender INT, receiver INT, body TEXT);
                INSERT INTO mails VALUES (1, 1, 77, 'to Zoe'), (2, 78, 1, 'from Yves'), (3, 1, 1, 'note');
                CREATE TABLE visits (user_id INT, page TEXT); INSERT INTO visits VALUES (77, '/Zoe'), (77, '/Zoe'), (1, '/');
                CREATE TABLE countries (id INT PRIMARY KEY); INSERT INTO countries VALUES (77)
                """);
    config =
        Files.writeString(
            temporary.resolve("nightly.yaml"),
            """
            connect: %s
            username: root
            warehouse-dir: %s
            where: 1 = 1
            person-column: user_id
            mask-key-file: %s
            tables:
              - table: users
                person-column: id
              - table: mails
                person-column: [sender, receiver]
              - table: visits
                mode: replace
                mask: {user_id: hash}
              - countries
            """
                .formatted(
                    db.url(),
                    temporary.resolve("w"),
                    Files.writeString(temporary.resolve("key"), "k")));
    Ladle.run("sync", "--config", config).succeeded();
    db.execute(
        "DELETE FROM mails WHERE id < 3; DELETE FROM visits WHERE user_id = 77; DELETE FROM users"
            + " WHERE id = 77");
  }

  private List<String> traces() throws Exception {
    return Traces.of(new LocalLocation(temporary.resolve("w")), temporary, "Zoe", "Yves");
  }

  @Test
  void everyLinkedTableIsErasedAndTheOthersAreNamed() throws Exception {
    db.execute("DELETE FROM users WHERE id = 78; CREATE TABLE old (id INT PRIMARY KEY)");
    Ladle.run("sync", db.login(), "--table", "old", "--warehouse-dir", temporary.resolve("w"))
        .succeeded();
    Path file =
        Files.writeString(
            temporary.resolve("people.txt"),
            IntStream.range(78, 1077)
                .mapToObj(id -> " " + id + "\r\n")
                .collect(joining("", "\uFEFF", "\r\n")));
    Ladle.Run run =
        Ladle.run("erase", "--config", config, "--person", 77, "--person-file", file).succeeded();
    assertThat(run.out())
        .contains(
            "users: erased 2 rows",
            "mails: erased 2 rows",
            "visits: erased 2 rows",
            "countries: not searched",
            "Found 2 of the 1,000",
            "were given: old");
    assertThat(traces()).isEmpty();
    Ladle.run("verify", "--config", config).succeeded();
  }

  @Test
  void oneTableThatStillHasThePersonStopsThemAll() throws Exception {
    List<String> before = traces();
    assertThat(
            Ladle.run("erase", "--config", config, "--person", 78)
                .refused("users: The source still holds")
                .out())
        .contains("Nothing was erased");
    assertThat(traces()).isEqualTo(before);
  }

  @Test
  void aMistypedColumnOrAnUnclearListStopsIt() throws Exception {
    List<String> before = traces();
    for (String list : List.of("77,Zoe\n", "\"77\"\n", "\n")) {
      Ladle.run(
              "erase",
              "--config",
              config,
              "--person-file",
              Files.writeString(temporary.resolve("list"), list))
          .misused("list");
    }
    Files.writeString(
        config, Files.readString(config).replace("person-column: id", "person-column: uid"));
    Ladle.run("erase", "--config", config, "--person", 77)
        .refused("users", "uid", "no such column");
    assertThat(traces()).isEqualTo(before);
  }

  @Test
  void postgresIsSearchedToo() throws Exception {
    JdbcDatabase postgres = Servers.newPostgresDatabase();
    postgres.execute(
        "CREATE TABLE t (id uuid PRIMARY KEY, name text); INSERT INTO t VALUES (md5('a')::uuid,"
            + " 'Zoe'), (md5('b')::uuid, 'Ann')");
    List<Object> copy =
        List.of(postgres.login(), "--table", "t", "--warehouse-dir", temporary.resolve("pg"));
    List<String> person = List.of("--person", "0cc175b9-c0f1-b6a8-31c3-99e269772661");
    Ladle.run("sync", copy, "--person-column", "id").succeeded();
    Ladle.run("erase", copy, person).refused("source still holds");
    postgres.execute("DELETE FROM t WHERE name = 'Zoe'");
    Ladle.run("erase", copy, person).succeeded();
    assertThat(Traces.of(new LocalLocation(temporary.resolve("pg")), temporary, "Zoe", "0cc175b9"))
        .isEmpty();
  }
}

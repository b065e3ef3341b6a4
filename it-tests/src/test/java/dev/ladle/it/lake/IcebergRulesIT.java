package dev.ladle.it.lake;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Under every rule, seeded nights give an Iceberg table the rows and counts that they give plain
 * directories.
 */
class IcebergRulesIT {
  private static final int NIGHTS = 6;
  private static final int KEYS = 200;
  @TempDir Path temporary;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--deletes=mark",
        "--deletes=drop --history",
        "--deletes=mark --change-column=change --history",
        "--change-column=change",
        "--delete-when=n>95 --rule=n=greatest",
        "--rule=*=coalesce --deletes=drop",
        "--shard-tables=t --shard-column=shard --deletes=drop"
      })
  void bothTableFormatsAgree(String rules) throws Exception {
    Random random = new Random(rules.hashCode());
    List<Object> options = List.of(List.of(rules.split(" ", -1)), "--lookback", "30h");
    Lake iceberg = Lake.of(Disk.LOCAL.newDirectory(temporary), KEYS, options);
    Lake plain = new Lake(iceberg.db(), Disk.LOCAL.newDirectory(temporary), options);
    iceberg.db().execute("ALTER TABLE t ADD n INT");
    iceberg.load();
    plain.sync(0).succeeded();
    for (int day = 1; day <= NIGHTS; day++) {
      for (int run = 0; run <= random.nextInt(2); run++) {
        write(iceberg.db(), day, random);
        assertThat(counts(iceberg.sync(day, "--force")))
            .isEqualTo(counts(plain.sync(day, "--force")));
      }
    }
    for (int day = 0; day <= NIGHTS; day++) {
      assertThat(iceberg.rows(day, "FROM t ORDER BY ALL"))
          .as("day " + day)
          .isEqualTo(
              Duck.rows(Path.of(plain.table() + "/dt=" + Lake.day(day)), "FROM t ORDER BY ALL"));
    }
    assertThat(iceberg.run("verify").exitCode()).isEqualTo(plain.run("verify").exitCode());
  }

  private static void write(TestDatabase db, int day, Random random) throws SQLException {
    db.execute(
        IntStream.range(0, random.nextInt(25))
            .mapToObj(
                i -> {
                  int id = 1 + random.nextInt(KEYS + 20);
                  return random.nextInt(4) == 0
                      ? "DELETE FROM t WHERE id = " + id
                      : "REPLACE INTO t VALUES (%s, %s, '%s 10:00', %s)"
                          .formatted(
                              id,
                              random.nextBoolean() ? "NULL" : "'v" + random.nextInt(3) + "'",
                              Lake.day(day),
                              random.nextInt(100));
                })
            .collect(joining(";", "DO 0;", ""))
            .replaceFirst(";$", ""));
  }

  private static String counts(Ladle.Run run) {
    return run.succeeded()
        .out()
        .lines()
        .findFirst()
        .orElseThrow()
        .replaceFirst(" in [\\d.]+ s", "");
  }
}

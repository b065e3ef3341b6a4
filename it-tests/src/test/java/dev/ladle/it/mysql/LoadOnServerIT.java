package dev.ladle.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.read.MySqlSplitter;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.split.SplitSizes;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a read costs the server and this machine. */
class LoadOnServerIT {
  @TempDir Path root;

  @Test
  void connectionsStayWithinTheReadersPlusTwo() throws Exception {
    TestDatabase database = Tables.numbered(24_000);
    for (List<String> mode : List.of(List.<String>of(), List.of("--consistent"))) {
      try (Relay relay = new Relay(database)) {
        Copier.SYNC.copy(root, relay.login(""), "--table", "t", "-m", 2, mode).holdsIdsUpTo(24_000);
        assertThat(relay.mostOpen()).isBetween(1, 4);
      }
    }
  }

  @Test
  void anAccountWithFewerConnectionsThanReadersStillGetsEveryRow() throws Exception {
    TestDatabase database = Tables.numbered(1000);
    database.execute(
        "CREATE USER "
            + database.name()
            + " WITH MAX_USER_CONNECTIONS 2; GRANT SELECT ON "
            + database.name()
            + ".* TO "
            + database.name());
    assertThat(
            Copier.text(
                    root,
                    "--connect",
                    database.url(),
                    "--username",
                    database.name(),
                    "--table",
                    "t",
                    "-m",
                    8)
                .lines())
        .hasSize(1000);
  }

  @ParameterizedTest
  @EnumSource
  void theRateIsCappedAcrossAllReaders(Copier copier) throws Exception {
    TestDatabase database = Tables.numbered(1000);
    long start = System.nanoTime();
    Copier.Copy copy =
        copier.copy(root, database.login(), "--table", "t", "--max-rows-per-second", 800);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1200));
    copy.holdsIdsUpTo(1000);
  }

  @Test
  void aSlowReadIsCutIntoShortStatementsThatEachLetAnAlterIn() throws Exception {
    TestDatabase database =
        Tables.numbered(2000)
            .execute("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (pad); ANALYZE TABLE t");
    try (JdbcPool pool =
        MySqlDialect.connect(
            new MySqlLogin(database.url(), "root", null, Map.of()), 1, Reporter.NONE)) {
      Relation table = new MySqlMetadata(pool).table("t");
      Selection all = new Selection(table, Sql.TRUE);
      List<Long> sizes =
          new MySqlSplitter(pool, new MySqlMetadata(pool), new SplitSizes(1, 50))
              .ranges(all, table.require(List.of("pad"), "--split-by")).stream()
                  .map(range -> new MySqlMetadata(pool).count(all.and(range)))
                  .toList();
      assertThat(sizes).allMatch(rows -> rows <= 110);
      assertThat(sizes.stream().mapToLong(rows -> rows).sum()).isEqualTo(2000);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anUnindexedCheckColumnGetsTheStatementThatAddsOne(Copier copier) throws Exception {
    TestDatabase database =
        Tables.numbered(10).execute("ALTER TABLE t ADD `changed at` DATETIME DEFAULT '2024-12-01'");
    List<Object> options =
        List.of(
            database.login(),
            "--table",
            "t",
            "--check-column",
            "changed at",
            copier == Copier.IMPORT ? List.of("--dt", "2024-12-01") : List.of());
    Matcher remedy =
        Pattern.compile("CREATE INDEX .*;")
            .matcher(copier.copy(root, options).run().succeeded().err());
    assertThat(remedy.find()).isTrue();
    database.execute(remedy.group());
    assertThat(copier.copy(root, options).run().succeeded().err()).doesNotContain("CREATE INDEX");
  }

  /** {@code -Dladle.blobs.megabytes=2000} makes the table larger. */
  @Test
  void aTableLargerThanTheHeapWithAHugeBlobIsCopied() throws Exception {
    int rows = Integer.getInteger("ladle.blobs.megabytes", 300) * 10;
    TestDatabase database =
        TestDatabase.create()
            .execute(
                "SET sql_log_bin = 0; CREATE TABLE t (id INT PRIMARY KEY, b LONGBLOB) ENGINE ="
                    + " MyISAM;INSERT INTO t SELECT n, REPEAT(UNHEX(SHA2(n, 256)), IF(n = 1234,"
                    + " 983040, 3125)) FROM "
                    + Tables.numbers(rows));
    try {
      Ladle.start(
              Map.of("LADLE_OPTS", "-Xmx256m"),
              Copier.SYNC.arguments(root, database.login(), "--table", "t"))
          .finish()
          .succeeded();
      assertThat(
              Duck.rows(
                  Copier.SYNC.partition(root),
                  "SELECT count(*), sum(octet_length(b)), max(sha256(b)) FILTER (id = 1234) FROM"
                      + " t"))
          .isEqualTo(
              database.rows(
                  "SELECT COUNT(*), SUM(LENGTH(b)), MAX(IF(id = 1234, SHA2(b, 256), '')) FROM t"));
    } finally {
      database.execute("DROP TABLE t");
    }
  }
}

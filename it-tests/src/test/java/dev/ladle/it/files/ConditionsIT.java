package dev.ladle.it.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchReader;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.merger.condition.Conditions;
import dev.ladle.merger.edit.RowView;
import dev.ladle.tables.directory.Datasets;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Conditions select the rows that they select in DuckDB, and whatever else is refused by name. */
class ConditionsIT {
  private static final String ROWS =
      """
      SELECT row_number() OVER () AS id, * FROM (VALUES (NULL), (-1), (0), (2)) a(n),
        (VALUES (NULL), (''), ('ab'), ('Ab'), ('it''s (x'), ('é_%')) b(s),
        (VALUES (NULL, NULL, NULL), (1.50, 0.5::DOUBLE, true), (-2.00, 2, false)) c(price, ratio, flag),
        (VALUES (NULL, NULL), (DATE '2024-02-29', TIMESTAMP '2024-02-29 00:00:00.5')) d(born, seen)
      """;
  private static final List<String> TESTS =
      List.of(
          "n = 2",
          "n <> 0",
          "n != -1",
          "0 < n",
          "n <= 0.5",
          "n >= +2",
          "n < 99999999999",
          "n = NULL",
          "n > price",
          "n = ratio",
          "n IN (0, 2)",
          "n IN (2)",
          "n NOT IN (2, -1)",
          "n IN (2, NULL)",
          "n NOT IN (2, NULL)",
          "n IN (price, 0)",
          "n IN (0.5, 2.0)",
          "n BETWEEN -1 AND 0",
          "n NOT BETWEEN 0 AND price",
          "n IS NULL",
          "s IS NOT NULL",
          "s = ''",
          "s > 'B'",
          "s = 'it''s (x'",
          "s IN ('ab', 'é_%')",
          "s LIKE 'a%'",
          "s NOT LIKE '_b'",
          "s LIKE '%t%(_'",
          "s LIKE '___'",
          "s like '%'",
          "price = 1.5",
          "price > 1.499",
          "price IN (-2, 1.505)",
          "ratio < 1e0",
          "ratio IN (0.5)",
          "flag",
          "flag = FALSE",
          "TRUE",
          "false",
          "born = '2024-02-29'",
          "born < DATE '2024-03-01'",
          "seen > '2024-02-29'",
          "seen <= TIMESTAMP '2024-02-29 00:00:00.5'",
          "(N) = (2)",
          "s NOTNULL",
          "n ISNULL",
          "n /* why */ = 2",
          "s = 'a''b'",
          "s IS NULL");

  private static Dataset data;
  private static Tables duck;

  @BeforeAll
  static void writeRows(@TempDir Path directory) throws IOException, SQLException {
    duck = new Tables();
    duck.execute("CREATE TABLE t AS " + ROWS);
    data =
        Datasets.open(
            new LocalLocation(duck.write("FROM t", directory)), "rows", ForeignText.UNDESCRIBED);
  }

  @AfterAll
  static void close() throws SQLException {
    duck.close();
  }

  @Test
  void randomConditionsAgreeWithDuckDb() throws IOException, SQLException {
    List<String> conditions = new ArrayList<>(TESTS);
    Random random = new Random(5);
    IntStream.range(0, 600).forEach(i -> conditions.add(condition(random, 3)));
    for (String condition : conditions) {
      assertThat(matching(condition))
          .as(condition)
          .isEqualTo(duck.rows("SELECT id FROM t WHERE " + condition));
    }
  }

  /** The parser knows many dialects, so valid conditions are spoilt with words from all of them. */
  @Test
  void whateverElseIsAcceptedAgreesWithDuckDb() throws IOException, SQLException {
    List<String> words =
        List.of(
            ("NOT ! IS NULL ISNULL NOTNULL TRUE FALSE UNKNOWN AND && OR || XOR IN GLOBAL BETWEEN"
                 + " LIKE ILIKE RLIKE BINARY DISTINCT FROM ALL ANY PRIOR ESCAPE COLLATE INTERVAL"
                 + " DATE TIMESTAMP = == <> != ^= <=> < > - + ~ * ( ) , :: -- n s flag price 0 2 .5"
                 + " 0x2 1e1 'ab' N'ab' E'ab' x'61'")
                .split(" ", -1));
    Random random = new Random(11);
    int accepted = 0;
    List<String> disagreements = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      List<String> tokens =
          new ArrayList<>(List.of(condition(random, random.nextInt(2)).split(" ", -1)));
      for (int edit = random.nextInt(2); edit >= 0; edit--) {
        int at = random.nextInt(tokens.size() + 1);
        if (at < tokens.size() && random.nextBoolean()) {
          tokens.remove(at);
        }
        tokens.add(at, words.get(random.nextInt(words.size())));
      }
      String condition = String.join(" ", tokens);
      List<String> ids;
      try {
        ids = matching(condition);
      } catch (LadleException refused) {
        continue;
      }
      accepted++;
      try {
        if (!ids.equals(duck.rows("SELECT id FROM t WHERE " + condition + "\n"))) {
          disagreements.add(condition);
        }
      } catch (SQLException e) {
        // As in MySQL, and not in DuckDB, TRUE and FALSE are numbers too.
        if (!condition.matches(".*(TRUE|FALSE).*")) {
          disagreements.add(condition + ", which DuckDB refuses");
        }
      }
    }
    assertThat(disagreements).isEmpty();
    assertThat(accepted).isGreaterThan(300);
  }

  // Mostly without brackets, so that precedence decides.
  private static String condition(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0 -> TESTS.get(random.nextInt(TESTS.size()));
      case 1 -> "NOT " + condition(random, depth - 1);
      case 2 -> "(" + condition(random, depth - 1) + ")";
      case 3, 4 -> condition(random, depth - 1) + " AND " + condition(random, depth - 1);
      default -> condition(random, depth - 1) + " OR " + condition(random, depth - 1);
    };
  }

  @Test
  void aBackslashEscapesWildcardsAndColumnsTakeBackQuotes() throws IOException {
    assertThat(matching("`s` LIKE '%\\_\\%'")).isNotEmpty().isEqualTo(matching("s = 'é_%'"));
  }

  @Test
  void longListsAndChainsWork() throws IOException {
    assertThat(
            matching(
                IntStream.range(100, 10_000)
                    .mapToObj(Integer::toString)
                    .collect(joining(",", "id IN (", ")"))))
        .hasSize(45);
    assertThat(
            matching(
                IntStream.range(100, 5000).mapToObj(id -> "id = " + id).collect(joining(" OR "))))
        .hasSize(45);
    assertThat(
            matching(
                IntStream.range(100, 2000)
                    .mapToObj(id -> "id IN (" + id + ")")
                    .collect(joining(" OR "))))
        .hasSize(45);
    assertThat(matching("s = '" + "(".repeat(50) + "'")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          upper(s) = 'AB'            | upper(s)
          n + 1 = 2                  | n + 1
          n IN (SELECT 1)            | SELECT 1
          n NOT IN ()                | no values
          n BETWEEN SYMMETRIC 2 AND 0 | SYMMETRIC
          s REGEXP 'a'               | REGEXP
          s ILIKE 'a'                | ILIKE
          s LIKE 'a' ESCAPE '!'      | ESCAPE
          n <=> 1                    | <=>
          n = 1 XOR n = 2            | XOR
          n(+) = 1                   | (+)
          n = ?                      | ?
          n                          | comparisons
          t.n = 1                    | t.n
          s = "ab"                   | single quotes
          s = 1                      | single quotes
          s = n                      | too unlike
          nn = 1                     | no such column
          born = '01/02/2024'        | year first
          n = 1; DROP TABLE t        | not valid SQL
          s = 'open                  | not valid SQL
          ~ ~                        | empty
          (((((((((((n = 1))))))))))) | 10 levels
          """)
  void anythingElseIsRefusedByName(String condition, String named) {
    assertThatThrownBy(() -> matching(condition))
        .isInstanceOf(LadleException.class)
        .hasMessageContainingAll("--where", named);
  }

  @Test
  void endlessNestingIsRefused() {
    assertThatThrownBy(() -> matching("NOT ".repeat(20_000) + "flag"))
        .isInstanceOf(UsageException.class);
  }

  private static List<String> matching(String condition) throws IOException {
    Predicate<RowView> test =
        Conditions.compile(condition, "--where", data.schema(), data.format());
    RowView draft = new RowView(data.schema());
    List<String> ids = new ArrayList<>();
    try (BatchReader in = data.read(data.files().get(0))) {
      Batch rows = in.next();
      for (int row = 0; row < rows.size(); row++) {
        draft.pointAt(rows, row);
        if (test.test(draft)) {
          ids.add(Long.toString(rows.column(0).value(row)));
        }
      }
    }
    return ids;
  }
}

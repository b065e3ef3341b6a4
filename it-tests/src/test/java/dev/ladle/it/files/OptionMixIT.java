package dev.ladle.it.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random mixes of the merge's options, night after night, against the same merge written as SQL.
 */
class OptionMixIT {
  private static final int SEEDS = Integer.getInteger("ladle.seeds", 20);
  private static final List<String> VALUES = List.of("score", "name", "version");
  private static final String DATA = "shop, id, score, name, version";
  private static final String SAME_KEY =
      "o.shop IS NOT DISTINCT FROM n.shop AND o.id IS NOT DISTINCT FROM n.id";

  /** What stays the same from night to night. */
  private record Table(boolean marks, boolean labels, boolean stamps, boolean history) {}

  private record Night(
      LocalDate day,
      Map<String, String> rules,
      boolean ordered,
      String whenMissing,
      String whenNew,
      String deleteWhen) {}

  @TempDir Path directory;
  private Tables duck;
  private Random random;
  private int written;

  @Test
  void everyMixEqualsItsSql() throws IOException, SQLException {
    try (Tables tables = new Tables()) {
      duck = tables;
      for (int seed = 0; seed < SEEDS; seed++) {
        random = new Random(seed * 7919L);
        nights(
            new Table(
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextBoolean()));
      }
    }
  }

  private void nights(Table table) throws IOException, SQLException {
    String longAgo = table.stamps ? ", TIMESTAMPTZ '2000-01-01' AS etl" : "";
    Path old = duck.write("SELECT *" + longAgo + " FROM " + randomRows(false), newDirectory());
    duck.execute(
        "CREATE OR REPLACE TABLE snapshot AS SELECT "
            + DATA
            + ", NULL::VARCHAR AS gone, '' AS change, false AS stamped, NULL::DATE AS valid_from,"
            + " DATE '9999-12-31' AS valid_to FROM "
            + Tables.parquet(old));
    LocalDate day = LocalDate.of(2024, 2, 27);
    for (int number = 0; number < 3; number++) {
      day = day.plusDays(random.nextInt(3));
      Night night = randomNight(day, table, number == 0);
      Path target = newDirectory();
      List<Object> command =
          new ArrayList<>(
              List.of("merge", "--onto", old, "--target-dir", target, "--merge-key", "shop,id"));
      command.addAll(options(table, night, number == 0 || random.nextBoolean()));
      duck.execute(
          "CREATE OR REPLACE TABLE work AS SELECT "
              + DATA
              + ", gone FROM snapshot WHERE valid_to = '9999-12-31'");
      for (int layers = 1 + random.nextInt(2); layers > 0; layers--) {
        Path fresh = duck.write("FROM " + randomRows(night.ordered), newDirectory());
        command.addAll(List.of("--new-data", fresh));
        applyLayer(night, fresh);
      }
      record(table, day);

      Ladle.run(command).succeeded();

      String columns =
          DATA
              + (table.marks ? ", gone" : "")
              + (table.labels ? ", change" : "")
              + (table.history ? ", valid_from, valid_to" : "");
      assertThat(
              duck.rows(
                  "SELECT "
                      + columns
                      + (table.stamps ? ", etl > '2001-01-01'" : "")
                      + " FROM "
                      + Tables.parquet(target)))
          .as("%s: %s", table, command)
          .isEqualTo(
              duck.rows(
                  "SELECT " + columns + (table.stamps ? ", stamped" : "") + " FROM snapshot"));
      old = target;
    }
  }

  private Night randomNight(LocalDate day, Table table, boolean first) {
    Map<String, String> rules = new LinkedHashMap<>();
    for (String column : List.of("*", "score", "name")) {
      if (random.nextBoolean()) {
        rules.put(
            column,
            column.equals("name") && random.nextBoolean()
                ? "follow:score"
                : pick("replace", "keep", "coalesce", "greatest", "least"));
      }
    }
    return new Night(
        day,
        rules,
        random.nextInt(3) == 0,
        table.marks && (first || random.nextBoolean()) ? "mark" : pick("keep", "keep", "delete"),
        pick("insert", "insert", "skip"),
        pick("", "", "score = 1", "name IS NULL AND NOT version < 2"));
  }

  /** A column that one night added is kept up even if the next does not name it. */
  private static List<Object> options(Table table, Night night, boolean namesColumns) {
    List<Object> options =
        new ArrayList<>(List.of("--when-missing", night.whenMissing, "--when-new", night.whenNew));
    night.rules.forEach((column, rule) -> options.add("--rule=" + column + "=" + rule));
    options.add(night.ordered ? List.of("--order-by", "version") : List.of());
    options.add(
        night.deleteWhen.isEmpty() ? List.of() : List.of("--delete-when", night.deleteWhen));
    options.add(
        namesColumns && night.whenMissing.equals("mark") ? List.of("--mark", "gone=Y") : List.of());
    options.add(namesColumns && table.labels ? List.of("--change-column", "change") : List.of());
    options.add(namesColumns && table.stamps ? List.of("--stamp", "etl") : List.of());
    options.add(table.history ? List.of("--history", "--dt", night.day) : List.of());
    return options;
  }

  private void applyLayer(Night night, Path fresh) throws SQLException {
    String wins = night.ordered ? "coalesce(n.version, -1) >= coalesce(o.version, -1)" : "true";
    String values =
        VALUES.stream()
            .map(
                column ->
                    "CASE WHEN n.found AND (o.found IS NULL OR ("
                        + wins
                        + " AND "
                        + takesNew(night, column)
                        + ")) THEN n."
                        + column
                        + " ELSE o."
                        + column
                        + " END AS "
                        + column)
            .collect(joining(", "));
    duck.execute(
        """
        CREATE OR REPLACE TABLE work AS
        SELECT coalesce(o.shop, n.shop) AS shop, coalesce(o.id, n.id) AS id, %s,
          CASE WHEN n.found THEN NULL WHEN '%3$s' = 'mark' THEN 'Y' ELSE o.gone END AS gone
        FROM (SELECT *, true AS found FROM work) o
        FULL JOIN (SELECT *, true AS found FROM %2$s
          QUALIFY row_number() OVER (PARTITION BY shop, id ORDER BY coalesce(version, -1) DESC) = 1) n ON %5$s
        WHERE (o.found OR '%4$s' = 'insert') AND (n.found OR '%3$s' <> 'delete');
        DELETE FROM work WHERE %6$s
        """
            .formatted(
                values,
                Tables.parquet(fresh),
                night.whenMissing,
                night.whenNew,
                SAME_KEY,
                night.deleteWhen.isEmpty() ? "false" : night.deleteWhen));
  }

  private static String takesNew(Night night, String column) {
    String rule = night.rules.getOrDefault(column, night.rules.getOrDefault("*", "replace"));
    return switch (rule) {
      case "replace" -> "true";
      case "keep" -> "false";
      case "follow:score" -> takesNew(night, "score") + " AND n.score IS DISTINCT FROM o.score";
      default -> rule + "(n." + column + ", o." + column + ") IS DISTINCT FROM o." + column;
    };
  }

  private void record(Table table, LocalDate day) throws SQLException {
    duck.execute(
        """
        CREATE OR REPLACE TABLE snapshot AS
        WITH pair AS (
          SELECT o, n, o.found IS NULL OR n.found IS NULL OR o.score IS DISTINCT FROM n.score OR o.name IS DISTINCT FROM n.name
              OR o.version IS DISTINCT FROM n.version OR o.gone IS DISTINCT FROM n.gone AS changed,
            CASE WHEN n.found IS NULL OR n.gone = 'Y' THEN 'deleted' WHEN o.found IS NULL THEN 'inserted'
              WHEN changed THEN 'updated' ELSE 'unchanged' END AS label
          FROM (SELECT *, true AS found FROM snapshot WHERE valid_to = '9999-12-31') o
          FULL JOIN (SELECT *, true AS found FROM work) n ON %1$s)
        SELECT n.shop, n.id, n.score, n.name, n.version, n.gone, label AS change, changed OR o.stamped AS stamped,
          if(changed, DATE '%2$s', o.valid_from) AS valid_from, DATE '9999-12-31' AS valid_to
        FROM pair WHERE n.found
        UNION ALL
        SELECT o.shop, o.id, o.score, o.name, o.version, o.gone, label, true, o.valid_from, DATE '%2$s' - 1
        FROM pair WHERE %3$s AND changed AND o.found AND o.valid_from IS DISTINCT FROM DATE '%2$s'
        UNION ALL
        SELECT * REPLACE ('unchanged' AS change) FROM snapshot WHERE valid_to <> '9999-12-31'
        """
            .formatted(SAME_KEY, day, table.history));
  }

  /** With repeated keys, no two rows tie on the version, since SQL could not say which wins. */
  private String randomRows(boolean repeatKeys) {
    Map<String, String> rows = new LinkedHashMap<>();
    for (int left = 1 + random.nextInt(30); left > 0; left--) {
      String key = pick("NULL", "'a'", "'B'") + ", " + pick("NULL", "-1", "0", "1", "2", "3");
      String version = pick("NULL", "1", "2", "3");
      rows.put(
          repeatKeys ? key + version : key,
          "("
              + key
              + ", "
              + pick("NULL", "1", "2", "3")
              + ", "
              + pick("NULL", "''", "'x'", "'é'")
              + ", "
              + version
              + ")");
    }
    return "(SELECT a::VARCHAR AS shop, b::INT AS id, c::INT AS score, d::VARCHAR AS name, e::INT"
        + " AS version FROM (VALUES "
        + String.join(", ", rows.values())
        + ") v(a, b, c, d, e))";
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private Path newDirectory() {
    return directory.resolve("data" + written++);
  }
}

package dev.ladle.it.verify;

import dev.ladle.testkit.TestDatabase;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Random;

final class MySqlApplication extends Application {
  private final TestDatabase database;

  MySqlApplication(TestDatabase database, Random random, boolean textKey) throws SQLException {
    super(database.connect(), database.connect(), random, textKey);
    this.database = database;
    database.execute(
        "CREATE TABLE t (id "
            + (textKey ? "VARCHAR(20)" : "INT")
            + " PRIMARY KEY, n SMALLINT, v VARCHAR(40), amount DECIMAL(12,2), twice DECIMAL(20,2)"
            + " AS (amount * 2), u DATETIME NOT NULL DEFAULT NOW() ON UPDATE NOW(), KEY (u));"
            + Copy.insert(
                "t (id, n, v, amount, u)",
                (textKey ? "CONCAT('key', n)" : "n") + ", n, 'first', n / 4, '2020-01-01'",
                FIRST_KEYS));
  }

  @Override
  List<String> loginAt(Instant clock) {
    return database.loginAt(clock);
  }

  @Override
  List<String> rows(String query) throws SQLException {
    return database.rows(query);
  }

  @Override
  String at(Instant moment) {
    return "SET timestamp = " + moment.getEpochSecond() + ";";
  }

  @Override
  String unstamped(String table, String assignment) {
    return "UPDATE " + table + " SET " + assignment + ", u = u";
  }

  @Override
  String move(String from, String to) {
    return "UPDATE IGNORE t SET id = " + to + " WHERE id = " + from + ";";
  }

  @Override
  String widen(String column, int step) {
    return "ALTER TABLE t MODIFY "
        + column
        + " "
        + List.of("SMALLINT", "MEDIUMINT", "INT", "BIGINT").get(step);
  }

  @Override
  String placeOfNewColumn() {
    return " AFTER id";
  }

  @Override
  String redefineTwice(int factor) {
    return "ALTER TABLE t MODIFY twice DECIMAL(20,2) AS (amount * " + factor + ")";
  }

  @Override
  String createLike(String table) {
    return "CREATE TABLE " + table + " LIKE t;";
  }

  @Override
  String insertNew(String into, String select) {
    return "INSERT IGNORE INTO " + into + " " + select;
  }
}

package dev.ladle.it.verify;

import dev.ladle.testkit.JdbcDatabase;
import dev.ladle.testkit.servers.LocalPostgres;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Random;

/** A trigger stamps its rows. Its text keys ignore case and accents. */
final class PostgresApplication extends Application {
  private static final String SCHEMA =
      """
      CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
      CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'UPDATE' OR NEW.u IS NULL THEN
          NEW.u := COALESCE(NULLIF(current_setting('app.stamp'), '')::timestamp, NEW.u);
        END IF;
        RETURN NEW;
      END $$;
      CREATE TABLE t (id %s PRIMARY KEY, n smallint, v varchar(40), amount numeric(12,2),
        twice numeric(20,2) GENERATED ALWAYS AS (amount * 2) STORED, u timestamp NOT NULL);
      CREATE INDEX ON t (u);
      INSERT INTO t (id, n, v, amount, u) SELECT %s, n, 'first', n / 4.0, '2020-01-01' FROM generate_series(1, %d) AS n;
      """;

  private final LocalPostgres server;
  private final JdbcDatabase database;

  PostgresApplication(LocalPostgres server, Random random, boolean textKey) throws SQLException {
    super(
        server.database("postgres").connect(),
        server.database("postgres").connect(),
        random,
        textKey);
    this.server = server;
    database =
        server
            .database("postgres")
            .execute(
                SCHEMA.formatted(
                    textKey ? "text COLLATE loose" : "int",
                    textKey ? "'key' || n" : "n",
                    FIRST_KEYS),
                trigger("t"));
  }

  private static String trigger(String table) {
    return "CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON "
        + table
        + " FOR EACH ROW EXECUTE FUNCTION stamp();";
  }

  @Override
  List<String> loginAt(Instant clock) throws IOException {
    server.setClock(clock);
    return database.login();
  }

  @Override
  List<String> rows(String query) throws SQLException {
    return database.rows(query);
  }

  @Override
  String at(Instant moment) {
    return "SET app.stamp = '" + moment + "';";
  }

  @Override
  String unstamped(String table, String assignment) {
    return "SET app.stamp = ''; UPDATE " + table + " SET " + assignment;
  }

  @Override
  String move(String from, String to) {
    return "UPDATE t SET id = %2$s WHERE id = %1$s AND NOT EXISTS (SELECT FROM t WHERE id = %2$s AND id <> %1$s);"
        .formatted(from, to);
  }

  @Override
  String widen(String column, int step) {
    return "ALTER TABLE t ALTER " + column + " TYPE " + (step < 3 ? "int" : "bigint");
  }

  @Override
  String redefineTwice(int factor) {
    return "ALTER TABLE t ALTER twice SET EXPRESSION AS (amount * " + factor + ")";
  }

  @Override
  String createLike(String table) {
    return "CREATE TABLE " + table + " (LIKE t INCLUDING ALL);" + trigger(table);
  }

  @Override
  String insertNew(String into, String select) {
    return "INSERT INTO " + into + " " + select + " ON CONFLICT DO NOTHING";
  }

  @Override
  public void close() throws IOException, SQLException {
    try (server) {
      super.close();
    }
  }
}

package dev.ladle.it.erase;

import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Traces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** A table of people in a local warehouse, of whom number 77 is to be erased. */
record People(Nightly table, Path temporary) {
  static final String[] PERSONAL = {"77@x.org", "Zoe", "555-77"};
  static final String CELLS = "SELECT id, email, name, phone FROM t ORDER BY ALL";
  static final String LEAVE = "DELETE FROM t WHERE id = 77";

  static People in(Path temporary) throws IOException, SQLException {
    return new People(
        Nightly.of(
            temporary.resolve("w"),
            "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE, name"
                + " VARCHAR(20), phone VARCHAR(20), n INT, u DATETIME, KEY (u)); INSERT INTO t"
                + " SELECT n, CONCAT('u', n, '@x.org'), 'name', 'phone', 0, '2024-02-01' FROM "
                + dev.ladle.it.mysql.Tables.numbers(20)
                + "; INSERT INTO t VALUES (77, 'u77@x.org', 'Zoe', '555-77', 0, '2024-02-29"
                + " 10:00')"),
        temporary);
  }

  /** Makes three days. The person's address changes on the second, and another row on each. */
  People threeDays(Object... options) throws SQLException {
    table.loaded(options);
    table.execute(
        "UPDATE t SET email = 'v77@x.org', u = '2024-03-01 10:00' WHERE id = 77; UPDATE t SET n ="
            + " 1, u = '2024-03-01 10:00' WHERE id = 1");
    table.sync(Nightly.FIRST).succeeded();
    table.execute("UPDATE t SET n = 2, u = '2024-03-02 10:00' WHERE id = 20");
    table.sync(Nightly.SECOND).succeeded();
    return this;
  }

  Ladle.Run run(String command, Object... options) {
    return Ladle.run(
        command,
        Set.of("status", "rebuild", "cat").contains(command) ? List.of() : table.db().login(),
        "--table",
        "t",
        "--warehouse-dir",
        table.root(),
        List.of(options));
  }

  Ladle.Run erase(Object... options) {
    return run("erase", options);
  }

  Location root() {
    return new LocalLocation(table.root());
  }

  List<String> traces(String... values) throws IOException, SQLException {
    return Traces.of(root(), temporary, values.length == 0 ? PERSONAL : values);
  }

  List<String> rows(String day, String query) throws IOException, SQLException {
    return Files.exists(table.root().resolve("dwd_t/metadata"))
        ? PyIceberg.rows(root().child("dwd_t"), day, query)
        : Duck.rows(table.snapshot(day), query);
  }

  Path key() throws IOException {
    return Files.writeString(temporary.resolve("mask.key"), "secret\n");
  }
}

package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlInstallation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The floor for a full load: MySQL's own client reads both halves at once and discards them. */
final class Drain {
  private static final String BOTH_HALVES =
      """
      middle=$1; shift
      "$@" -e "SELECT * FROM orders WHERE id <= $middle" >/dev/null &
      "$@" -e "SELECT * FROM orders WHERE id > $middle" >/dev/null && wait $!
      """;

  private Drain() {}

  static Contender of(Table table) throws IOException {
    Path mysql = MySqlInstallation.fromCondaForge("mysql-client=8.4").resolve("bin/mysql");
    return new Contender(
        "mysql --quick, two halves",
        List.of(
            "sh",
            "-c",
            BOTH_HALVES,
            "drain",
            Long.toString(table.size() / 2),
            mysql.toString(),
            "--no-defaults",
            "--no-login-paths",
            "--quick",
            "--batch",
            "--raw",
            "--default-character-set=utf8mb4",
            "--host=" + table.server().host(),
            "--port=" + table.server().port(),
            "--user=root",
            table.database()));
  }
}

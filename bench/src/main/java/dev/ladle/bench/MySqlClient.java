package dev.ladle.bench;

import dev.ladle.testkit.servers.MySqlInstallation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The command line of MySQL's own client. */
final class MySqlClient {
  private MySqlClient() {}

  static List<String> command(Table table, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                MySqlInstallation.fromCondaForge("mysql-client=8.4")
                    .resolve("bin/mysql")
                    .toString(),
                "--no-defaults",
                "--no-login-paths",
                "--default-character-set=utf8mb4",
                "--host=" + table.server().host(),
                "--port=" + table.server().port(),
                "--user=root",
                "--database=" + table.database()));
    command.addAll(List.of(options));
    return command;
  }
}

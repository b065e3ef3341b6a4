package dev.ladle.bench;

import java.io.IOException;
import java.util.ArrayList;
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
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", BOTH_HALVES, "drain", Long.toString(table.size() / 2)));
    command.addAll(MySqlClient.command(table, "--quick", "--batch", "--raw"));
    return new Contender("mysql --quick, two halves", command);
  }
}

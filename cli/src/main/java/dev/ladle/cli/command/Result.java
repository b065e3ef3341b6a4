package dev.ladle.cli.command;

import java.util.List;
import java.util.Map;

/**
 * How a command ended.
 *
 * @param lines for standard output
 * @param fields for standard output under {@code --json}
 */
public record Result(int exitCode, List<String> lines, Map<String, ?> fields) {
  public static final int SUCCESS = 0;
  public static final int FAILURE = 1;
  public static final int WRONG_USAGE = 2;
  public static final int DIFFERENCES = 3;

  public static Result text(String... lines) {
    return new Result(SUCCESS, List.of(lines), Map.of());
  }
}

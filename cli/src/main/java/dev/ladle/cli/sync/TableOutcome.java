package dev.ladle.cli.sync;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a command ended for one of its tables.
 *
 * @param differs whether a verification or a gate failed
 * @param summary its entry in the JSON output
 */
record TableOutcome(
    String table,
    @Nullable TableFailure failure,
    boolean differs,
    List<String> lines,
    Object summary) {}

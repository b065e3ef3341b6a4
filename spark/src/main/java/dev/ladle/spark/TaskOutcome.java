package dev.ladle.spark;

import dev.ladle.common.run.Warning;
import java.util.List;

/** A task's result, with all that it reported on the way. */
record TaskOutcome(
    Object result, long rows, List<String> notices, List<TaskOutcome.Warned> warnings) {
  record Warned(Warning kind, String message) {}
}

package dev.ladle.spark;

import java.util.List;

/** A task's result, with all that it reported on the way. */
record TaskOutcome(Object result, long rows, List<String> notices, List<String> warnings) {}

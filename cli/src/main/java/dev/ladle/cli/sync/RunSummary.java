package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.Result;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What came of all the tables of a run. */
record RunSummary(List<TableOutcome> outcomes, boolean several) {
  private List<TableOutcome> those(Predicate<TableOutcome> wanted) {
    return outcomes.stream().filter(wanted).toList();
  }

  /** {@code ofNights} adds how many tables are exact, checked and mended. */
  Result result(boolean ofNights) {
    List<TableOutcome> failed = those(TableOutcome::failed);
    List<TableOutcome> blocked = those(TableOutcome::blocked);
    List<TableOutcome> different = those(outcome -> outcome.differs() && outcome.failure() == null);
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("tables", outcomes.stream().map(TableOutcome::summary).toList());
    String line =
        Words.count(outcomes.size(), "table")
            + ": "
            + (outcomes.size() - failed.size() - blocked.size() - different.size())
            + " succeeded"
            + naming(different, "with differences")
            + naming(blocked, "stopped at a gate")
            + naming(failed, "failed");
    List<String> lines = new ArrayList<>(several ? List.of(line) : List.of());

    if (ofNights) {
      Map<String, Integer> counts = new LinkedHashMap<>();
      for (TableOutcome.Quality quality : TableOutcome.Quality.values()) {
        counts.put(
            quality.name().toLowerCase(Locale.ROOT),
            those(outcome -> outcome.qualities().contains(quality)).size());
      }
      counts.put("failed", failed.size() + blocked.size());
      fields.put("summary", counts);
      if (several) {
        lines.add(
            0,
            counts.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(joining(", ", "This run: ", "")));
      }
    }

    TableFailure first =
        Stream.concat(failed.stream(), blocked.stream())
            .map(TableOutcome::failure)
            .findFirst()
            .orElse(null);
    if (first != null) {
      fields.put("error", several ? line : first.message());
    }
    if (failed.isEmpty()) {
      return new Result(
          different.isEmpty() && blocked.isEmpty() ? Result.SUCCESS : Result.DIFFERENCES,
          lines,
          fields);
    }
    return new Result(
        !several && requireNonNull(first).cause() instanceof UsageException
            ? Result.WRONG_USAGE
            : Result.FAILURE,
        lines,
        fields);
  }

  private static String naming(List<TableOutcome> tables, String what) {
    return tables.isEmpty()
        ? ""
        : ", "
            + tables.size()
            + " "
            + what
            + tables.stream().map(TableOutcome::table).collect(joining(", ", " (", ")"));
  }
}

package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.common.rows.Column;
import dev.ladle.common.run.Words;
import dev.ladle.pipeline.imports.ImportPreview;
import dev.ladle.pipeline.imports.ImportResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts what an import did, or would do, into words and JSON fields. */
final class ImportReport {
  private static final int STATEMENTS_SHOWN = 4;

  /** A dry run. The names of the components are JSON fields that scripts read. */
  record Plan(
      @Nullable String target,
      String action,
      String format,
      List<String> columns,
      long estimatedRows,
      List<String> sql,
      List<String> hive,
      List<String> differences) {}

  private ImportReport() {}

  static Result of(ImportResult imported) {
    List<PartitionSummary> written = imported.written().stream().map(PartitionSummary::of).toList();
    String title =
        switch (imported.outcome()) {
          case IMPORTED -> "Imported";
          case APPENDED -> "Appended";
          case MERGED -> "Merged";
        };
    List<String> lines =
        new ArrayList<>(
            written.isEmpty() ? List.of("No new rows, so nothing was written.") : List.of());
    written.forEach(summary -> lines.addAll(summary.asResult(title).lines()));
    if (imported.nextLastValue() != null) {
      // Scripts written for Sqoop look for a line of exactly this shape.

      lines.addAll(
          List.of("The next import starts at:", "  --last-value " + imported.nextLastValue()));
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("target", written.size() == 1 ? written.get(0) : null);
    fields.put("partitions", written);
    fields.put("nextLastValue", imported.nextLastValue());
    return new Result(Result.SUCCESS, lines, fields);
  }

  static Plan plan(ImportPreview preview) {
    String action =
        preview.statements().isEmpty()
            ? "nothing"
            : switch (preview.outcome()) {
              case IMPORTED -> preview.replaces() ? "replace" : "write";
              case APPENDED -> "append";
              case MERGED -> "merge";
            };
    return new Plan(
        preview.target() == null ? null : preview.target().toString(),
        action,
        preview.files().format().name(),
        preview.files().schema().columns().stream().map(Column::toString).toList(),
        preview.estimatedRows(),
        preview.statements(),
        preview.catalogChanges(),
        preview.differences());
  }

  static List<String> lines(Plan plan) {
    if (plan.sql.isEmpty()) {
      return List.of("Would write nothing, since there are no new rows.");
    }
    List<String> lines =
        new ArrayList<>(
            List.of(
                "Would read "
                    + (plan.estimatedRows == 0
                        ? "the rows"
                        : "about " + Words.count(plan.estimatedRows, "row"))
                    + " in "
                    + Words.count(plan.sql.size(), "split")));
    lines.add(
        String.format(
            Locale.ROOT,
            "  %-9s%s, as %s",
            plan.action,
            requireNonNullElse(plan.target, "where Hive puts the new table"),
            plan.format));
    lines.add("  columns  " + String.join(", ", plan.columns));
    plan.hive.forEach(change -> lines.add("  hive     " + change));
    plan.sql.stream().limit(STATEMENTS_SHOWN).forEach(sql -> lines.add("  sql      " + sql));
    plan.differences.forEach(difference -> lines.add("  differs  " + difference));
    return lines;
  }
}

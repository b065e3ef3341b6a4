package dev.ladle.pipeline.advice;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceException;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What can be told about a table before it is first copied.
 *
 * @param relation the table, or the last of its shards
 * @param shards the regular expression for its shards, if it has any
 * @param rows an estimate
 */
public record TableAdvice(
    String name, Relation relation, @Nullable String shards, long rows, Choice choice) {
  private static final Pattern NUMBERED =
      Pattern.compile("([^.]*[^\\d_.])(_?)(\\d{1,8}|\\d{4}_\\d\\d(_\\d\\d)?)");

  private record Found(String name, SourceTable table, long rows) {
    Relation relation() {
      return table.first().relation();
    }

    boolean isLike(Found other) {
      long shared =
          relation().columns().stream()
              .filter(column -> other.relation().find(column.name()).isPresent())
              .count();
      return table.key().equals(other.table.key())
          && 3 * shared
              >= 2L * Math.max(relation().columns().size(), other.relation().columns().size());
    }
  }

  public List<String> key() {
    return relation.naturalKey();
  }

  /** A table that the account cannot read, such as a broken view, is left out with a warning. */
  public static List<TableAdvice> forAll(
      SourceDatabase database, Predicate<String> wanted, Advisor advisor, Reporter reporter)
      throws IOException {
    SourceMetadata catalog = database.metadata();
    List<String> names = catalog.allTables();
    catalog.expect(names);
    List<Found> tables = new ArrayList<>();
    for (String name : names.stream().filter(wanted).toList()) {
      try {
        SourceTable table =
            Advisor.open(
                List.of(database),
                new SourceRequest(
                    name,
                    null,
                    null,
                    null,
                    ColumnRequest.of(List.of()),
                    List.of(),
                    List.of(),
                    null,
                    SyncMode.REPLACE));
        if (catalog.isChild(table.first().relation())) {
          reporter.notice(
              "Leaving out %s, whose rows are copied with the table that it inherits from. List it"
                  + " too if it has columns of its own.",
              name);
        } else {
          tables.add(new Found(name, table, Advisor.estimate(table)));
        }
      } catch (SourceException e) {
        if (e.isTransient()) {
          throw e;
        }
        reporter.warning(
            Warning.TABLE_LEFT_OUT,
            "Leaving out %s. %s said: %s.",
            name,
            database.login().product(),
            e.said());
      }
    }
    return grouped(tables, names, advisor);
  }

  /**
   * Tables are shards of one if their names differ only in a final number, and they have the same
   * key and mostly the same columns.
   */
  private static List<TableAdvice> grouped(
      List<Found> tables, List<String> allNames, Advisor advisor) throws IOException {
    Map<String, List<Found>> byStem = new LinkedHashMap<>();
    for (Found table : tables) {
      Matcher name = NUMBERED.matcher(table.name);
      byStem
          .computeIfAbsent(
              name.matches() && table.relation().isTable() && !WorkingCopies.include(table.name)
                  ? name.group(1) + name.group(2) + "\n"
                  : table.name,
              stem -> new ArrayList<>())
          .add(table);
    }
    List<TableAdvice> grouped = new ArrayList<>();
    for (Map.Entry<String, List<Found>> each : byStem.entrySet()) {
      List<Found> group = each.getValue();
      Found last = group.get(group.size() - 1);
      boolean dated = last.name.matches(".*\\D20\\d\\d_?[01]\\d(_?\\d\\d)?");
      if (each.getKey().endsWith("\n")
          && (group.size() > 1 || dated)
          && group.stream().allMatch(last::isLike)) {
        String prefix = each.getKey().strip();
        String base = prefix.replaceFirst("_$", "");
        long rows = group.stream().mapToLong(Found::rows).sum();

        grouped.add(
            new TableAdvice(
                allNames.contains(base) ? base + "_shards" : base,
                last.relation(),
                (prefix.matches("\\w+") ? prefix : Pattern.quote(prefix))
                    + (last.name.substring(prefix.length()).contains("_") ? "[0-9_]+" : "[0-9]+"),
                rows,
                advisor.choose(last.table, rows, null, false)));
      } else {
        for (Found table : group) {
          grouped.add(
              new TableAdvice(
                  table.name,
                  table.relation(),
                  null,
                  table.rows,
                  advisor.choose(table.table, table.rows, null, false)));
        }
      }
    }
    return grouped;
  }
}

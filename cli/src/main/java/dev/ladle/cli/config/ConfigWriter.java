package dev.ladle.cli.config;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.pipeline.advice.PersonalColumns;
import dev.ladle.pipeline.advice.TableAdvice;
import dev.ladle.pipeline.advice.WorkingCopies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes a file to start from. */
public final class ConfigWriter {
  private static final Gson QUOTING = new GsonBuilder().disableHtmlEscaping().create();

  private final List<String> lines = new ArrayList<>();

  private final String warehouse;

  private ConfigWriter(String warehouse) {
    this.warehouse = warehouse;
  }

  public static List<String> lines(Map<String, String> defaults, List<TableAdvice> tables) {
    ConfigWriter out = new ConfigWriter(requireNonNull(defaults.get("warehouse-dir")));
    out.lines.add("# Read the comments below, then try: ladle sync --config THIS_FILE --dry-run");
    out.lines.add("# Any option of ladle sync can stand here as a default, or under one table.");
    defaults.forEach((key, value) -> out.lines.add(key + ": " + scalar(value)));
    if (!defaults.containsKey("password-file") && !defaults.containsKey("password-alias")) {
      out.lines.add(
          "# The password comes from LADLE_PASSWORD, unless password-file names a file that holds"
              + " it.");
    }
    out.lines.add("tables:");
    tables.forEach(out::table);
    return out.lines;
  }

  /** Returns just the entries, for a file that exists. */
  public static List<String> entries(String warehouse, List<TableAdvice> tables) {
    ConfigWriter out = new ConfigWriter(warehouse);
    tables.forEach(out::table);
    return out.lines;
  }

  private void table(TableAdvice table) {
    Relation relation = table.relation();
    boolean keyed = !table.key().isEmpty();
    // The lines of a table that should not run are comments.
    String start = !WorkingCopies.include(table.name()) ? "  " : "  # ";
    lines.add("");
    comment(
        relation.isTable()
            ? "About "
                + Words.count(table.rows(), "row")
                + ", "
                + Words.bytes(table.rows() * relation.rowBytes())
                + "."
            : "A view.");
    comment(keyed ? "Key: " + String.join(", ", table.key()) + "." : "No key.");
    comment("Chose " + table.choice().reason());
    List<String> personal = PersonalColumns.among(relation.columns());
    if (!personal.isEmpty()) {
      comment(
          "These look personal or secret, and are copied in clear unless mask or exclude-columns"
              + " names them: "
              + String.join(", ", personal)
              + ".");
    }
    if (table.shards() != null) {
      comment("Its shards are read as one table, and a new one joins by itself.");
    }
    if (WorkingCopies.include(table.name())) {
      comment("Left out: it is named like the working copy of a tool that alters tables.");
    }
    adviseOnCheckColumns(table);
    lines.add(start + "- table: " + scalar(table.name()));
    if (table.shards() != null) {
      lines.add(start + "  shard-tables: " + scalar(table.shards()));
    }
    table
        .choice()
        .settings()
        .forEach(
            (key, values) ->
                lines.add(
                    start
                        + "  "
                        + key
                        + ": "
                        + (values.size() == 1
                            ? scalar(values.get(0))
                            : values.stream().map(ConfigWriter::scalar).toList())));
    if (table.name().matches("(?s).*[/:].*")) {
      // HDFS allows neither sign in a directory's name. The hash keeps two such tables apart.
      String safe =
          table.name().replaceAll("[/:]", "_") + "_" + Integer.toHexString(table.name().hashCode());
      lines.add(start + "  snapshot-dir: " + scalar(warehouse + "/dwd_" + safe));
      if (keyed) {
        lines.add(start + "  increment-dir: " + scalar(warehouse + "/ods_" + safe));
      }
    }
  }

  private void adviseOnCheckColumns(TableAdvice table) {
    Relation relation = table.relation();
    for (String column : table.choice().checkColumns()) {
      if (relation.isTable() && !relation.isIndexed(column)) {
        comment("No index starts with " + column + ", so each night scans the whole table.");
      }
    }
  }

  private void comment(String text) {
    lines.add("  # " + text.replaceAll("\\R|\\p{Cntrl}", " "));
  }

  /** A JSON string is YAML too. */
  private static String scalar(String value) {
    return value.matches("[\\w/]([\\w./:?&=-]*[\\w/])?")
        ? value
        : QUOTING.toJson(value.replace("${", "$${"));
  }
}

package dev.ladle.cli.config;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.pipeline.advice.TableAdvice;
import dev.ladle.tables.manifest.SyncMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
    String start = !table.isWorkingCopy() ? "  " : "  # ";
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
    comment("Mode " + table.mode() + ": " + table.reason());
    if (table.shards() != null) {
      comment("Its shards are read as one table, and a new one joins by itself.");
    }
    if (table.isWorkingCopy()) {
      comment("Left out: it is named like the working copy of a tool that alters tables.");
    }
    adviseOnCheckColumns(table);
    lines.add(start + "- table: " + scalar(table.name()));
    if (table.shards() != null) {
      lines.add(start + "  shard-tables: " + scalar(table.shards()));
    }
    if (table.mode() != SyncMode.MERGE) {
      lines.add(start + "  mode: " + table.mode());
    }
    if (table.name().matches("(?s).*[/:].*")) {
      // HDFS allows neither sign in a directory's name. The hash keeps two such tables apart.
      String safe =
          table.name().replaceAll("[/:]", "_") + "_" + Integer.toHexString(table.name().hashCode());
      if (table.mode() != SyncMode.APPEND) {
        lines.add(start + "  snapshot-dir: " + scalar(warehouse + "/dwd_" + safe));
      }
      if (table.mode() != SyncMode.REPLACE) {
        lines.add(start + "  increment-dir: " + scalar(warehouse + "/ods_" + safe));
      }
    }

    List<String> checks = table.checkColumns().stream().map(ConfigWriter::scalar).toList();
    if (!checks.isEmpty()) {
      lines.add(start + "  check-column: " + (checks.size() == 1 ? checks.get(0) : checks));
    }
    if (table.unit() != null) {
      lines.add(start + "  check-unit: " + table.unit().name().toLowerCase(Locale.ROOT));
    }
  }

  private void adviseOnCheckColumns(TableAdvice table) {
    Relation relation = table.relation();
    if (table.mode() == SyncMode.MERGE && !table.setByDatabase()) {
      comment("The check column is a guess from its name. Every write must set it.");
    }
    for (String column : table.checkColumns()) {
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

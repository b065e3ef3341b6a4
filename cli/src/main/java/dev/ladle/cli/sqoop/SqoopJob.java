package dev.ladle.cli.sqoop;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job as Sqoop's metastore describes it. */
public record SqoopJob(Map<String, String> properties) {
  /** Each pair is a property, and the option that its value belongs to. */
  private static final String VALUES =
      """
      db.connect.string connect, db.username username, db.password password, db.password.file password-file,
      db.password.alias password-alias, jdbc.driver.class driver, db.table table, db.column.list columns,
      db.where.clause where, db.query query, db.query.boundary boundary-query, db.split.column split-by,
      split.limit split-limit, mapreduce.num.mappers num-mappers, hdfs.target.dir target-dir,
      hdfs.warehouse.dir warehouse-dir, compression.codec compression-codec, incremental.col check-column,
      null.string null-string, null.non-string null-non-string, input.null.string input-null-string,
      input.null.non-string input-null-non-string, hive.table.name hive-table, hive.database.name hive-database,
      hive.external.table.dir external-table-dir, hive.delims.replacement hive-delims-replacement,
      hive.partition.key hive-partition-key, hive.partition.value hive-partition-value,
      hcatalog.table.name hcatalog-table, hcatalog.database.name hcatalog-database,
      hcatalog.storage.stanza hcatalog-storage-stanza, hcatalog.partition.keys hcatalog-partition-keys,
      hcatalog.partition.values hcatalog-partition-values, export.source.dir export-dir,
      export.update.col update-key, db.export.staging.table staging-table, db.export.call call,
      import.all_tables.exclude exclude-tables, merge.old.path onto, merge.new.path new-data,
      merge.key.col merge-key, hbase.table hbase-table, accumulo.table accumulo-table\
      """;

  private static final String FLAGS =
      """
      hdfs.append.dir append, hdfs.delete-target.dir delete-target-dir, enable.compression compress,
      hive.import hive-import, hive.overwrite.table hive-overwrite, hive.fail.table.exists create-hive-table,
      hive.drop.delims hive-drop-import-delims, hcatalog.create.table create-hcatalog-table,
      hcatalog.drop.and.create.table drop-and-create-hcatalog-table, db.clear.staging.table clear-staging-table\
      """;

  private static final String OF_AVRO =
      "codegen.java.classname class-name, codegen.java.packagename package-name, codegen.output.dir"
          + " outdir";

  public String tool() {
    return get("sqoop.tool");
  }

  /** True if Sqoop asked for a password at each run. */
  public boolean asksPassword() {
    return isSet("db.require.password")
        && !properties.containsKey("db.password.file")
        && !properties.containsKey("db.password.alias");
  }

  public @Nullable String lastValue() {
    return properties.get("incremental.last.value");
  }

  /** Sqoop saves its defaults too, so of those only the ones that the tool takes are returned. */
  public List<String> arguments(Predicate<String> offered) {
    List<String> words = new ArrayList<>();
    properties.forEach(
        (name, value) -> {
          if (name.startsWith("-D")
              && !name.matches(
                  "-D(sqoop\\.job\\..*|sqoop\\.metastore\\..*|mapreduce\\.client\\..*|tmp(jars|files|archives))")) {
            words.add(name + "=" + value);
          }
        });
    boolean avro = get("hdfs.file.format").equals("AvroDataFile");
    pairs(VALUES + (avro ? ", " + OF_AVRO : ""))
        .forEach(
            (property, option) -> {
              String value = properties.get(property);
              boolean isDefault =
                  (property.equals("split.limit") && "null".equals(value))
                      || (property.equals("mapreduce.num.mappers") && !offered.test(option));
              if (value != null && !isDefault) {
                words.add(option + "=" + value);
              }
            });
    pairs(FLAGS)
        .forEach(
            (property, option) -> {
              if (isSet(property)) {
                words.add(option);
              }
            });
    if (!get("hdfs.file.format").matches("|TextFile")) {
      words.add("--as-" + get("hdfs.file.format").toLowerCase(Locale.ROOT));
    }
    if (!get("incremental.mode").matches("|None")) {
      words.add(
          "--incremental="
              + (get("incremental.mode").equals("AppendRows") ? "append" : "lastmodified"));
    }
    if (get("export.new.update").equals("AllowInsert")) {
      words.add("--update-mode=allowinsert");
    }
    for (String kind : List.of("java", "hive")) {
      String prefix = "map.column." + kind + ".";
      String types =
          properties.entrySet().stream()
              .filter(entry -> entry.getKey().startsWith(prefix))
              .map(entry -> entry.getKey().substring(prefix.length()) + "=" + entry.getValue())
              .collect(joining(","));
      if (!types.isEmpty()) {
        words.add("--map-column-" + kind + "=" + types);
      }
    }
    if (offered.test("--fields-terminated-by") && get("hdfs.file.format").matches("|TextFile")) {
      addDelimiters("output", "--", words);
      addDelimiters("input", "--input-", words);
    }
    List<String> extra =
        IntStream.iterate(0, i -> properties.containsKey("tool.arguments." + i), i -> i + 1)
            .mapToObj(i -> get("tool.arguments." + i))
            .dropWhile("--"::equals)
            .toList();
    if (!extra.isEmpty()) {
      words.add("--");
      words.addAll(extra);
    }
    return words;
  }

  private void addDelimiters(String direction, String dashes, List<String> words) {
    String prefix = "codegen." + direction + ".delimiters.";
    Map<String, String> options =
        new TreeMap<>(
            Map.of(
                "field",
                "fields-terminated-by",
                "record",
                "lines-terminated-by",
                "escape",
                "escaped-by",
                "enclose",
                isSet(prefix + "enclose.required") ? "enclosed-by" : "optionally-enclosed-by"));
    options.forEach(
        (property, option) -> {
          String code = get(prefix + property);
          if (code.matches("[1-9]\\d{0,4}")) {
            words.add(dashes + option + "=\\0x" + Integer.toHexString(Integer.parseInt(code)));
          }
        });
  }

  private static Map<String, String> pairs(String list) {
    Map<String, String> pairs = new LinkedHashMap<>();
    Stream.of(list.split(",\\s+", -1))
        .map(pair -> pair.split(" ", 2))
        .forEach(pair -> pairs.put(pair[0], "--" + pair[1]));
    return pairs;
  }

  private String get(String property) {
    return properties.getOrDefault(property, "");
  }

  private boolean isSet(String property) {
    return Boolean.parseBoolean(get(property));
  }
}

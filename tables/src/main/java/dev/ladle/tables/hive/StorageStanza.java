package dev.ladle.tables.hive;

import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.registry.Formats;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/**
 * The end of a CREATE TABLE statement, as {@code --hcatalog-storage-stanza} gives it.
 *
 * @param location null if it names none
 */
public record StorageStanza(
    FileFormat format, @Nullable String location, Map<String, String> properties) {
  /** Sqoop's default is RCFile, which Ladle does not write. */
  public static final StorageStanza DEFAULT = new StorageStanza(Formats.ORC, null, Map.of());

  private static final int MAX_LENGTH = 4000;
  private static final String LITERAL = "(?:'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")";
  private static final Pattern PROPERTY =
      Pattern.compile("(" + LITERAL + ")\\s*=\\s*(" + LITERAL + ")");
  private static final Pattern CLAUSE =
      Pattern.compile(
          ("(?is)\\G\\s*(?:row format delimited|;|stored as (?<format>\\w+)|(?<name>fields"
               + " terminated by|lines terminated by|escaped by|null defined"
               + " as|location)\\s*(?<value>LITERAL)"
               + "|tblproperties\\s*\\((?<properties>(?:\\s*LITERAL\\s*=\\s*LITERAL\\s*,?)*)\\s*\\))\\s*")
              .replace(" ", "\\s+")
              .replace("LITERAL", LITERAL));

  public static StorageStanza parse(String text, TableName table) {
    if (text.length() > MAX_LENGTH) {
      throw new UsageException(
          "--hcatalog-storage-stanza is over the limit of %s characters. Create the table in Hive"
              + " instead.",
          Words.number(MAX_LENGTH));
    }
    Map<String, String> clauses = new HashMap<>();
    Map<String, String> properties = new TreeMap<>();
    int end = 0;
    for (Matcher clause = CLAUSE.matcher(text); clause.find(); end = clause.end()) {
      if (clause.group("format") != null) {
        clauses.put("stored", clause.group("format"));
      } else if (clause.group("name") != null) {
        clauses.put(
            clause.group("name").toLowerCase(Locale.ROOT).replaceFirst("(?s)\\s.*", ""),
            unquoted(clause.group("value")));
      } else if (clause.group("properties") != null) {
        PROPERTY
            .matcher(clause.group("properties"))
            .results()
            .forEach(pair -> properties.put(unquoted(pair.group(1)), unquoted(pair.group(2))));
      }
    }
    FileFormat format = format(clauses, properties, table);
    if (!text.substring(end).isBlank()) {
      throw new UsageException(
          "--hcatalog-storage-stanza has %s, and Ladle takes only ROW FORMAT DELIMITED, STORED AS,"
              + " LOCATION and TBLPROPERTIES. Create the table in Hive instead.",
          Words.quoted(text.substring(end).strip()));
    }
    if (Boolean.parseBoolean(properties.get("transactional"))) {
      throw new UsageException(
          "--hcatalog-storage-stanza asks for a transactional table, whose files only Hive can"
              + " write. Leave that property out.");
    }
    return new StorageStanza(format, clauses.get("location"), properties);
  }

  private static FileFormat format(
      Map<String, String> clauses, Map<String, String> properties, TableName table) {
    String stored =
        clauses
            .getOrDefault("stored", "textfile")
            .toUpperCase(Locale.ROOT)
            .replaceFirst("(?<!TEXT)FILE$", "");
    FileFormat format =
        Formats.ALL.stream()
            .filter(each -> each.hiveStorage().storedAs().equals(stored))
            .findFirst()
            .orElseThrow(
                () ->
                    new UsageException(
                        "--hcatalog-storage-stanza asks for %s, which Ladle does not write. Store"
                            + " the table as ORC, PARQUET, AVRO or TEXTFILE.",
                        clauses.get("stored")));
    if (format.textLayout() == null) {
      return format;
    }
    Map<String, String> serde = new HashMap<>();
    Map.of(
            "fields",
            "field.delim",
            "lines",
            "line.delim",
            "escaped",
            "escape.delim",
            "null",
            "serialization.null.format")
        .forEach(
            (clause, property) -> {
              if (clauses.containsKey(clause)) {
                serde.put(property, clauses.get(clause));
              }
            });
    serde.putAll(properties);
    return Formats.text(HiveText.layoutOf(table, serde));
  }

  private static String unquoted(String literal) {
    return StringEscapeUtils.unescapeJava(literal.substring(1, literal.length() - 1));
  }
}

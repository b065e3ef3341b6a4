package dev.ladle.formats;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.TreeMap;
import javax.lang.model.SourceVersion;
import org.jspecify.annotations.Nullable;

/**
 * The names that Sqoop puts in an Avro schema.
 *
 * @param namespace null for none
 * @param sqlTypes each column's number in {@code java.sql.Types}, by the column's name
 */
public record SqoopRecord(
    String name, @Nullable String namespace, String table, Map<String, Integer> sqlTypes) {
  public SqoopRecord {
    requireNonNull(name, "a record has no name");
    requireNonNull(table, "a record has no table");
    sqlTypes = new TreeMap<>(requireNonNull(sqlTypes, "a record has no sqlTypes"));
  }

  /** Spells a table's or a column's name as Sqoop does in Avro. */
  public static String identifier(String name) {
    String bare = name.replaceAll("\\s", "").replaceAll("[^\\p{javaJavaIdentifierPart}]", "_");
    boolean needsPrefix =
        bare.isEmpty()
            || name.startsWith("_")
            || Character.isDigit(bare.charAt(0))
            || SourceVersion.isKeyword(bare, SourceVersion.RELEASE_8);
    return ((needsPrefix ? "_" : "") + bare).replaceAll("[^\\p{L}\\p{Nd}_]+", "_");
  }
}

package dev.ladle.extractor.mysql.binlog.events;

import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A statement that the log holds as text, reduced to what it can have changed. Its text is never
 * shown, since it may hold any value.
 *
 * @param verb its first word
 * @param names the words of DDL that can name what it changed, in lower case, with the default
 *     database
 */
public record LoggedStatement(Kind kind, String verb, Set<String> names) {
  /** What a statement does to rows. */
  public enum Kind {
    NOTHING,
    DDL,
    /** Through triggers, views and functions, it can write to any table. */
    WRITE,
    ROLLBACK,
    XA_START,
    XA_COMMIT,
    XA_ROLLBACK
  }

  /** Stands for a name that is not UTF-8, and so can be any that is not ASCII. */
  private static final String UNREADABLE = "\uFFFD";

  // The text of a versioned comment runs, so only its marks are passed over. A word takes in any
  // dollar sign and any letter beyond ASCII.

  private static final Pattern TOKEN =
      Pattern.compile(
          "/\\*![0-9]*|/\\*.*?\\*/|(?:--\\s|#)[^\\n"
              + "]*+|'(?:[^'\\\\]++|\\\\.)*+'|`((?:[^`]++|``)*+)`|\"((?:[^\"]++|\"\")*+)\"|([\\w$\\x{80}-\\x{10FFFF}]++|\\()",
          Pattern.DOTALL);

  // A new unique index is not harmless: before it, two rows may have shared the key.
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(begin|commit|savepoint|release|xa|analyze|optimize|flush|grant|revoke|set|install|uninstall)\\b.*|(create|alter|drop|rename)"
              + " (user|role|temporary|(fulltext |spatial )?index|instance|(undo"
              + " )?tablespace|server|resource|trigger|view|procedure|function|event|definer|algorithm|or"
              + " replace|sql security)\\b.*|(create|alter)"
              + " (database|schema)\\b.*|(insert|replace|update|delete) (into |from )?mysql\\b.*");
  private static final Pattern DDL =
      Pattern.compile("(alter|create|drop|rename|truncate|repair|import)\\b.*");
  private static final int LEADING_WORDS = 4;

  public static LoggedStatement of(Event event) {
    EventBytes in = event.body();
    in.skip(8);
    int databaseLength = in.oneByte();
    in.skip(2);
    in.skip((int) in.fixed(2));
    String database = in.text(databaseLength);
    in.skip(1);
    return of(database, in.text(in.remaining()));
  }

  static LoggedStatement of(String database, String text) {
    if (text.equals("BEGIN")) {
      return new LoggedStatement(Kind.NOTHING, text, Set.of());
    }
    if (text.matches("XA (START|COMMIT|ROLLBACK) .*")) {
      String[] parts = text.split(" ", 3);
      return new LoggedStatement(Kind.valueOf("XA_" + parts[1]), parts[2], Set.of());
    }
    String start = words(text).limit(LEADING_WORDS).collect(joining(" "));
    String verb = start.replaceFirst("(?s) .*", "").toUpperCase(Locale.ROOT);
    if (HARMLESS.matcher(start).matches()
        && !(start.matches("\\w+ (into |from )?mysql\\b.*")
            && !text.matches("(?is).*\\bmysql`?\\..*"))) {
      return new LoggedStatement(Kind.NOTHING, verb, Set.of());
    }
    if (!DDL.matcher(start).matches()) {
      return new LoggedStatement(
          verb.equals("ROLLBACK") ? Kind.ROLLBACK : Kind.WRITE,
          verb.matches("[A-Z]{1,12}") ? verb : "a",
          Set.of());
    }
    List<String> words = words(text).toList();
    // Columns are often named like tables, so where only the first name can be a changed table, the
    // rest is left out.

    boolean oneTable =
        start.matches("(create|alter) table\\b.*")
            && !words.contains("rename")
            && !words.contains("exchange");
    Set<String> names =
        new HashSet<>(
            words.subList(
                0,
                oneTable
                    ? Math.min(words.size(), start.startsWith("create table if not") ? 7 : 4)
                    : words.size()));
    names.add(
        start.matches("drop (database|schema)\\b.*") ? "" : database.toLowerCase(Locale.ROOT));
    return new LoggedStatement(Kind.DDL, verb, names);
  }

  private static Stream<String> words(String text) {
    return TOKEN
        .matcher(text)
        .results()
        .flatMap(
            token ->
                token.group(1) != null
                    ? Stream.of(token.group(1).replace("``", "`"))
                    : token.group(2) != null
                        ? Stream.of(token.group(2).replace("\"\"", "\""))
                        : Stream.ofNullable(token.group(3)))
        .map(word -> word.contains(UNREADABLE) ? UNREADABLE : word.toLowerCase(Locale.ROOT));
  }

  /**
   * True if this DDL may have changed the table. An empty name stands for all tables of a dropped
   * database.
   */
  public boolean mayChange(String database, String table) {
    return has(database) && (has(table) || (verb.equals("DROP") && names.contains("")));
  }

  private boolean has(String name) {
    return names.contains(name.toLowerCase(Locale.ROOT))
        || (names.contains(UNREADABLE) && !name.matches("\\p{ASCII}*"));
  }
}

package dev.ladle.extractor.mysql.binlog.events;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.gson.Gson;
import dev.ladle.extractor.mysql.binlog.ddl.LoggedDdl;
import dev.ladle.extractor.source.SourceMetadata;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement that the log holds as text, reduced to what it can have changed. Its text is never
 * shown, since it may hold any value.
 *
 * @param verb its first word
 * @param tables those that DDL may have changed, in lower case. An empty name stands for all of a
 *     database
 * @param ddl absent if its text is too long, or may mean something else in its session than it
 *     seems to
 */
public record LoggedStatement(
    Kind kind, String verb, Set<SourceMetadata.Name> tables, @Nullable LoggedDdl ddl) {
  public LoggedStatement(Kind kind, String verb, Set<SourceMetadata.Name> tables) {
    this(kind, verb, tables, null);
  }

  /** What a statement does to rows. */
  public enum Kind {
    NOTHING,
    DDL,
    /**
     * It is not known to be harmless. Through triggers, views and functions, it can write to any
     * table.
     */
    WRITE,
    ROLLBACK,
    XA_START,
    XA_COMMIT,
    XA_ROLLBACK
  }

  private static final Pattern HARMLESS =
      Pattern.compile(
          "(begin|commit|savepoint|release savepoint|xa"
              + " (end|prepare)|analyze|flush|grant|revoke|install|uninstall|set"
              + " (password|default role)|(create|alter) (database|schema)|(create( or"
              + " replace)?|alter|drop|rename) (user|role|sequence|instance|(undo"
              + " )?tablespace|server|resource"
              + " group|trigger|view|procedure|function|event|library|definer|algorithm|sql"
              + " security|spatial reference)|drop temporary)( .*)?",
          Pattern.DOTALL);

  // A cloud's heartbeat is logged as a statement.
  private static final Pattern OF_SYSTEM_TABLE =
      Pattern.compile(
          "((insert|replace) into mysql \0 \\w+ .*|delete from mysql \0 \\w+( where .*)?|update"
              + " mysql \0 \\w+ set .*)",
          Pattern.DOTALL);

  private static final Pattern OF_ONE_TABLE =
      Pattern.compile(
          "((create( or replace)?( temporary)?|alter( online)?) table( if not exists)?)( .*)",
          Pattern.DOTALL);
  private static final Pattern OF_TABLES =
      Pattern.compile(
          "((drop|rename) tables?|create unique index|truncate|repair) .*", Pattern.DOTALL);
  // These change no row, and are followed only because they renew what the catalog shows of a
  // table's storage.
  private static final Pattern OF_STORAGE =
      Pattern.compile("(optimize|create (fulltext |spatial )?index|drop index) .*", Pattern.DOTALL);

  private static final int LEADING_WORDS = 9;
  private static final int LONGEST_DDL = 1 << 16;
  private static final long STRICT_MODES = 3L << 21;

  /**
   * These give types or constants other meanings: POSTGRESQL, ORACLE, MSSQL, DB2, MAXDB and
   * EMPTY_STRING_IS_NULL.
   */
  private static final long FOREIGN_MODES = 0x1F00L | 1L << 32;

  private static final Gson JSON = new Gson();

  public static LoggedStatement of(Event event, boolean mariaDb) {
    EventBytes in = event.body();
    in.skip(8);
    int databaseLength = in.oneByte();
    in.skip(2);
    int length = (int) in.fixed(2);
    EventBytes session = new EventBytes(in.array(), in.skip(length), length);
    String database = in.text(databaseLength);
    in.skip(1);
    String text = in.text(in.remaining());
    LoggedStatement statement = of(database, text);
    return statement.kind != Kind.DDL || text.length() > LONGEST_DDL
        ? statement
        : new LoggedStatement(
            Kind.DDL,
            statement.verb,
            statement.tables,
            inSession(session, database, text, mariaDb));
  }

  /**
   * The session's settings start with its flags, SQL mode, catalog, step of counters and character
   * set.
   */
  private static @Nullable LoggedDdl inSession(
      EventBytes in, String database, String text, boolean mariaDb) {
    long mode = FOREIGN_MODES;
    while (in.remaining() > 0) {
      switch (in.oneByte()) {
        case 0, 3 -> in.skip(4);
        case 1 -> mode = in.fixed(8);
        case 6 -> in.skip(in.oneByte());
        case 4 -> {
          long collation = in.fixed(2);
          boolean utf8 = Set.of(33L, 45L, 46L, 83L, 192L, 224L, 255L, 2304L).contains(collation);
          return (mode & (mariaDb ? FOREIGN_MODES : (int) FOREIGN_MODES)) == 0
                  && (utf8 || text.matches("\\p{ASCII}*"))
              ? new LoggedDdl(database, text, (mode & STRICT_MODES) != 0, mariaDb)
              : null;
        }
        default -> {
          return null;
        }
      }
    }
    return null;
  }

  public LoggedStatement withoutText() {
    return new LoggedStatement(kind, verb, tables);
  }

  static LoggedStatement of(String database, String text) {
    if (text.equals("BEGIN")) {
      return new LoggedStatement(Kind.NOTHING, text, Set.of());
    }
    if (text.matches("XA (START|COMMIT|ROLLBACK) .*")) {
      String[] parts = text.split(" ", 3);
      return new LoggedStatement(Kind.valueOf("XA_" + parts[1]), parts[2], Set.of());
    }
    String start = SqlWords.of(text).limit(LEADING_WORDS).collect(joining(" "));
    String verb = start.replaceFirst("(?s) .*", "").toUpperCase(Locale.ROOT);
    if (HARMLESS.matcher(start).matches()
        || (OF_SYSTEM_TABLE.matcher(start).matches() && !holdsQuery(text))) {
      return new LoggedStatement(Kind.NOTHING, verb, Set.of());
    }
    Set<SourceMetadata.Name> tables = changedTables(database.toLowerCase(Locale.ROOT), start, text);
    return !tables.isEmpty()
        ? new LoggedStatement(Kind.DDL, verb, tables)
        : new LoggedStatement(
            verb.equals("ROLLBACK") ? Kind.ROLLBACK : Kind.WRITE,
            verb.matches("[A-Z]{1,12}") ? verb : "a",
            Set.of());
  }

  /** A query can call a function that writes. */
  private static boolean holdsQuery(String text) {
    return SqlWords.readings(text).stream()
        .anyMatch(
            words ->
                words.contains("select")
                    || Collections.indexOfSubList(words, List.of("values", "row")) >= 0);
  }

  /** Returns none unless it is DDL of a known form. */
  private static Set<SourceMetadata.Name> changedTables(
      String database, String start, String text) {
    if (start.matches("(?s)drop (database|schema) .*")) {
      return SqlWords.of(text)
          .skip(2)
          .map(name -> new SourceMetadata.Name(name, ""))
          .collect(toSet());
    }
    if (OF_STORAGE.matcher(start).matches()) {
      return names(database, SqlWords.of(text).toList(), false).collect(toSet());
    }
    Matcher one = OF_ONE_TABLE.matcher(start);
    boolean creates = start.startsWith("create");
    if (one.matches() ? creates && holdsQuery(text) : !OF_TABLES.matcher(start).matches()) {
      return Set.of();
    }
    List<List<String>> readings = SqlWords.readings(text);
    // Columns are often named like tables, so where only the first name can be a changed table, the
    // rest is left out.
    if (one.matches()
        && readings.stream()
            .noneMatch(
                words ->
                    String.join(" ", words)
                        .matches(
                            "(?s).*\\b(exchange|convert (table|partition)|rename(?!"
                                + " (column|index|key) ))\\b.*"))) {
      List<String> name =
          SqlWords.of(text).skip(one.group(1).split(" ", -1).length).limit(3).toList();
      return Set.of(
          name.size() == 3 && name.get(1).equals(SqlWords.DOT)
              ? new SourceMetadata.Name(name.get(0), name.get(2))
              : new SourceMetadata.Name(database, name.get(0)));
    }
    return readings.stream()
        .flatMap(words -> names(database, words, one.matches()))
        .collect(toSet());
  }

  /**
   * Takes every word for a table. In an ALTER, a bare one may also lie in the altered table's
   * database.
   */
  private static Stream<SourceMetadata.Name> names(
      String database, List<String> words, boolean alters) {
    Set<String> databases = new HashSet<>(Set.of(database));
    List<SourceMetadata.Name> names = new ArrayList<>();
    for (int i = 1; i < words.size(); i++) {
      String word = words.get(i);
      if (i + 2 < words.size() && words.get(i + 1).equals(SqlWords.DOT)) {
        i += 2;
        names.add(new SourceMetadata.Name(word, words.get(i)));
        databases.add(alters ? word : database);
      } else if (!word.equals(SqlWords.DOT)) {
        databases.forEach(each -> names.add(new SourceMetadata.Name(each, word)));
      }
    }
    return names.stream().filter(name -> !name.table().equals(SqlWords.DOT));
  }

  /** Returns DDL as one text, which {@link #unpack} reads. */
  public String pack() {
    return JSON.toJson(this);
  }

  public static LoggedStatement unpack(String text) {
    return JSON.fromJson(text, LoggedStatement.class);
  }

  /** True if it changes no row, even where its text is not understood. */
  public boolean isOfStorage() {
    return verb.equals("OPTIMIZE");
  }

  public boolean mayChange(SourceMetadata.Name table) {
    return tables.stream()
        .anyMatch(
            name ->
                mayBe(name.database(), table.database())
                    && (name.table().isEmpty() || mayBe(name.table(), table.table())));
  }

  private static boolean mayBe(String logged, String name) {
    return logged.equals(name.toLowerCase(Locale.ROOT))
        || (logged.equals(SqlWords.UNREADABLE) && !name.matches("\\p{ASCII}*"));
  }
}

package dev.ladle.extractor.mysql.binlog.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.mysql.types.MySqlType;
import dev.ladle.extractor.schema.SourceType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column as an ALTER declares it. */
final class ColumnDefinition {
  static final String NOT_NULL = "notNull";
  static final String AUTO_INCREMENT = "autoIncrement";

  private static final Map<String, String> SYNONYMS =
      Map.of(
          "integer",
          "int",
          "dec",
          "decimal",
          "numeric",
          "decimal",
          "character",
          "char",
          "bool",
          "tinyint",
          "boolean",
          "tinyint");
  private static final Map<String, String> USUAL_SIZES =
      Map.of(
          "decimal", "(10,0)", "char", "(1)", "binary", "(1)", "bit", "(1)", "bool", "(1)",
          "boolean", "(1)");
  private static final String TYPES =
      "(tiny|small|medium|big)?int|decimal|float|double|bit|year|date|datetime|timestamp|time|(var)?(char|binary)|(tiny|medium|long)?(text|blob)|enum|set|json|uuid|inet[46]";
  private static final String CLOCK = "current_timestamp|now|localtime|localtimestamp";

  final String name;
  boolean first;
  @Nullable String after;
  boolean unique;
  private final LoggedDdl statement;
  private MySqlType type;
  private String collation = "";
  private final Map<String, String> traits = new HashMap<>();
  private boolean saidNull;

  /** Is empty for a default that is no plain constant. */
  private @Nullable String fallback;

  ColumnDefinition(Tokens in, LoggedDdl statement, String tableCollation) {
    this.statement = statement;
    name = in.name();
    type = MySqlType.parse(type(in));
    if (type.declared().equals("json") && statement.mariaDb()) {
      type = MySqlType.parse("longtext");
      collation = "utf8mb4_bin";
    } else if (type.declared().matches("(?s)\\w*(char|text|enum|set)(\\(.*)?")) {
      collation = tableCollation;
    }
    while (!in.atClauseEnd()) {
      attribute(in);
    }
    check(!collation.startsWith("binary"));
  }

  private static String type(Tokens in) {
    String typed = in.word();
    String name = SYNONYMS.getOrDefault(typed, typed);
    check(name.matches(TYPES));
    in.accept("precision");
    String size = USUAL_SIZES.getOrDefault(typed, USUAL_SIZES.getOrDefault(name, ""));
    if (in.accept("\\(")) {
      List<String> parts = new ArrayList<>();
      do {
        parts.add(
            in.next(name.matches("enum|set") ? "'(\\p{Print}*\\p{Graph})?'" : "0|[1-9]\\d{0,8}"));
      } while (in.accept(","));
      in.expect("\\)");
      check(!name.matches(".*(text|blob)|float|double"));
      size =
          "("
              + String.join(",", parts)
              + (name.equals("decimal") && parts.size() == 1 ? ",0)" : ")");
    }
    in.accept("signed");
    return name
        + (name.contains("time") && size.equals("(0)") ? "" : size)
        + (in.accept("unsigned") ? " unsigned" : "");
  }

  private void attribute(Tokens in) {
    if (in.accept("not null")) {
      traits.put(NOT_NULL, "");
    } else if (in.accept("null")) {
      saidNull = true;
    } else if (in.accept("default")) {
      fallback = fallback(in);
    } else if (in.accept("on update " + CLOCK)) {
      skipBrackets(in);
    } else if (in.accept("auto_increment")) {
      traits.putAll(Map.of(AUTO_INCREMENT, "", NOT_NULL, ""));
    } else if (in.accept("character set") || in.accept("charset")) {
      collation = in.word() + "_bin";
    } else if (in.accept("collate")) {
      collation = in.word();
    } else if (in.accept("unique")) {
      in.accept("key");
      unique = true;
    } else if (in.accept("first")) {
      first = true;
    } else if (in.accept("after")) {
      after = in.name();
    } else {
      check(in.accept("comment ['\"].*") || in.accept("(in)?visible"));
    }
  }

  private static void skipBrackets(Tokens in) {
    if (in.sees("\\(")) {
      in.skipOne();
    }
  }

  private static String fallback(Tokens in) {
    if (in.accept(CLOCK) || in.sees("\\(")) {
      skipBrackets(in);
      return "";
    }
    if (in.accept("b '[01]+'") || in.accept("\".*")) {
      return "";
    }
    String sign = in.accept("-") ? "-" : "";
    String value = sign + in.next("'.*|\\d+(\\.\\d+)?|null|true|false");
    return value.startsWith("'")
        ? value
        : value.toLowerCase(Locale.ROOT).replace("true", "1").replace("false", "0");
  }

  LoggedTable.LoggedColumn column() {
    return new LoggedTable.LoggedColumn(name, type.declared(), collation, traits);
  }

  /** Returns the column, which must hold each of the old one's values as it was. */
  LoggedTable.LoggedColumn replacing(LoggedTable.LoggedColumn old) {
    MySqlType was = MySqlType.parse(old.type());
    boolean same = was.canonicalName().equals(type.canonicalName());
    check(
        !old.is(LoggedTable.LoggedColumn.GENERATED)
            && charset(old.collation()).equals(charset(collation))
            && (same || widens(was)));
    check(old.is(AUTO_INCREMENT) || !traits.containsKey(AUTO_INCREMENT));
    // A lax session turns NULL into 0, and any session turns it into the time.
    check(
        old.is(NOT_NULL)
            || (type.family() == SourceType.Family.TIMESTAMP
                ? saidNull
                : statement.strict() || !traits.containsKey(NOT_NULL)));
    return same && was.isTinyInt1() == type.isTinyInt1()
        ? new LoggedTable.LoggedColumn(name, old.type(), collation, traits)
        : column();
  }

  private static String charset(String collation) {
    return collation.replaceFirst("(mb3)?_.*", "");
  }

  private boolean widens(MySqlType was) {
    String now = type.declared();
    return was.family() == type.family()
        && !was.declared().contains("zerofill")
        && switch (type.family()) {
          case INTEGER -> type.size() > was.size() && (was.unsigned() || !type.unsigned());
          case DECIMAL ->
              type.scale() >= was.scale()
                  && type.size() - type.scale() >= was.size() - was.scale()
                  && !now.endsWith("unsigned");
          // A TEXT counts bytes, and a character may have four.
          case TEXT ->
              was.capacity() > 0
                  && (was.declared().startsWith("char") || !now.startsWith("char"))
                  && type.capacity()
                      >= was.capacity()
                          * (was.declared().contains("char") && now.endsWith("text") ? 4 : 1);
          case BINARY ->
              !now.startsWith("binary")
                  && was.declared().matches("varbinary.*|.*blob")
                  && type.capacity() >= was.capacity();
          case ENUM -> now.startsWith(was.declared().replaceFirst("\\)$", ","));
          default -> false;
        };
  }

  /** Returns what the old rows have in it if it is new, or empty for NULL. */
  Optional<Alteration.Fill> fill() {
    check(
        !traits.containsKey(AUTO_INCREMENT)
            && (saidNull || type.family() != SourceType.Family.TIMESTAMP));
    if (fallback == null ? !traits.containsKey(NOT_NULL) : fallback.equals("null")) {
      return Optional.empty();
    }
    check(!"".equals(fallback));
    String value =
        fallback == null
            ? null
            : fallback.startsWith("'")
                ? fallback.substring(1, fallback.length() - 1).replace("''", "'")
                : fallback;
    String number = requireNonNullElse(value, "0");
    String sql =
        switch (type.family()) {
          case INTEGER -> cast(number, "-?\\d+", type.unsigned() ? "UNSIGNED" : "SIGNED");
          case DECIMAL ->
              cast(
                  number,
                  type.scale() == 0 ? "-?\\d+" : "-?\\d+(\\.\\d{1," + type.scale() + "})?",
                  "DECIMAL(" + type.size() + "," + type.scale() + ")");
          case FLOAT, DOUBLE -> {
            check(number.matches("(-(?=[1-9]))?\\d{1,7}(\\.\\d{1,7})?"));
            yield number + "e0";
          }
          case DATE -> cast(value, "[1-9]\\d{3}-\\d\\d-\\d\\d", "DATE");
          case DATETIME ->
              cast(
                  value,
                  "[1-9]\\d{3}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?",
                  "DATETIME(" + type.size() + ")");
          case TEXT ->
              text(
                  requireNonNullElse(value, ""),
                  fallback == null || fallback.matches("(?s)'.*|0|[1-9]\\d*"));
          case ENUM ->
              text(
                  String.valueOf(value),
                  fallback != null
                      && type.declared().matches("(?s).*[(,]" + Pattern.quote(fallback) + "[,)].*")
                      && !fallback.contains(","));
          default -> throw new Tokens.NotUnderstoodException();
        };
    return Optional.of(new Alteration.Fill(sql, type.declared()));
  }

  private static String cast(@Nullable String value, String form, String as) {
    check(value != null && value.matches(form));
    return "CAST('" + value + "' AS " + as + ")";
  }

  private String text(String value, boolean spelledAsStored) {
    boolean plain =
        value.matches("\\p{Print}*")
            || (collation.startsWith("utf8mb4")
                && value.codePoints().allMatch(Character::isBmpCodePoint));
    check(
        spelledAsStored
            && plain
            && !collation.isEmpty()
            && !value.endsWith(" ")
            && !(statement.mariaDb() && type.declared().equals("longtext") && fallback == null));
    return "CONVERT(X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "' USING utf8mb4)";
  }

  private static void check(boolean understood) {
    Tokens.check(understood);
  }
}

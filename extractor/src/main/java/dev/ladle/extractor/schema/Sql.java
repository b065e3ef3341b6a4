package dev.ladle.extractor.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement or a condition, with its bound values. Only a database's own package writes the text.
 * Other code passes it along, and combines conditions with AND and OR.
 */
public record Sql(String text, List<Value> values) {
  public static final Sql TRUE = new Sql("1 = 1", List.of());
  public static final Sql FALSE = new Sql("1 = 0", List.of());

  /**
   * Marks a value in a statement that the driver cannot prepare. No SQL that a user writes can hold
   * it.
   */
  public static final String INLINE_MARK = "\0";

  /** A bound value, held as text so that a plan can be saved. */
  public record Value(Kind kind, String text) {
    /** How the value is sent. */
    public enum Kind {
      NUMBER,
      DOUBLE,
      TEXT,
      NATIONAL_TEXT,
      /** In ISO 8601, as are the next two. */
      DATE,
      WALL_CLOCK,
      INSTANT,
      /** In hex. */
      BYTES
    }
  }

  public Sql {
    values = List.copyOf(values);
  }

  public static Sql of(String text, Object... values) {
    return new Sql(text, Stream.of(values).map(Sql::value).toList());
  }

  private static Value value(Object value) {
    if (value instanceof Value bound) {
      return bound;
    }
    Value.Kind kind =
        value instanceof Double
            ? Value.Kind.DOUBLE
            : value instanceof Number ? Value.Kind.NUMBER : Value.Kind.TEXT;
    return new Value(kind, value.toString());
  }

  /** Returns a condition that the user wrote. The line break ends any comment in it. */
  public static Sql condition(@Nullable String written) {
    return written == null || written.isBlank() ? TRUE : of("(" + written + "\n)");
  }

  public static Sql join(String separator, List<Sql> parts) {
    return new Sql(
        parts.stream().map(Sql::text).collect(joining(separator)),
        parts.stream().flatMap(part -> part.values.stream()).toList());
  }

  public static Sql any(List<Sql> conditions) {
    return conditions.isEmpty() ? FALSE : join(" OR ", conditions).inBrackets();
  }

  public static Sql all(List<Sql> conditions) {
    List<Sql> needed = conditions.stream().filter(condition -> !condition.equals(TRUE)).toList();
    return needed.isEmpty() ? TRUE : join(" AND ", needed);
  }

  public Sql and(Sql other) {
    return all(List.of(this, other));
  }

  public Sql or(Sql other) {
    return any(List.of(this, other));
  }

  /** Returns a condition that is true wherever this one is false or NULL. */
  public Sql isNotTrue() {
    return asFlag().then(" = 0");
  }

  public Sql inBrackets() {
    return new Sql("(" + text + ")", values);
  }

  public Sql then(String more) {
    return new Sql(text + more, values);
  }

  public Sql then(Sql more) {
    return join("", List.of(this, more));
  }

  @Override
  public String toString() {
    return text.replace("\n)", ")").replace(INLINE_MARK, "?")
        + (values.isEmpty()
            ? ""
            : values.stream().map(Value::text).collect(joining(", ", " -- with ", "")));
  }

  /** Returns 1 where this condition is true, and 0 elsewhere. */
  public Sql asFlag() {
    return of("CASE WHEN ").then(this).then(" THEN 1 ELSE 0 END");
  }

  /** Prepares a query that was written for Sqoop to run on its own. */
  public static String withoutConditions(String query) {
    return query.strip().replaceFirst(";+$", "").replace("$CONDITIONS", "(1 = 1)");
  }
}

package dev.ladle.mysql;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement, or part of one, with the values of its placeholders. */
public record Sql(String text, List<Value> values) {
  public static final Sql TRUE = new Sql("TRUE", List.of());
  public static final Sql FALSE = new Sql("FALSE", List.of());

  /** A bound value, held as text so that a plan can be saved. */
  public record Value(Kind kind, String text) {
    /** How the value is sent. */
    public enum Kind {
      NUMBER,
      DOUBLE,
      TEXT
    }

    void bind(PreparedStatement statement, int position) throws SQLException {
      switch (kind) {
        case TEXT -> statement.setString(position, text);
        case DOUBLE -> statement.setDouble(position, Double.parseDouble(text));
        case NUMBER -> {
          BigDecimal number = new BigDecimal(text);
          if (number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE) {
            statement.setLong(position, number.longValueExact());
          } else {
            statement.setBigDecimal(position, number);
          }
        }
      }
    }
  }

  public Sql {
    values = List.copyOf(values);
  }

  /** Each value is a {@link Value}, a {@link Number} or a string. */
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

  /** A condition that the user wrote. The line break ends any comment in it. */
  public static Sql condition(@Nullable String written) {
    return written == null || written.isBlank() ? TRUE : of("(" + written + "\n)");
  }

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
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

  /** True wherever this is false or NULL. */
  public Sql isNotTrue() {
    return inBrackets().then(" IS NOT TRUE");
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
    return text.replace("\n)", ")")
        + (values.isEmpty()
            ? ""
            : values.stream().map(Value::text).collect(joining(", ", " -- with ", "")));
  }
}

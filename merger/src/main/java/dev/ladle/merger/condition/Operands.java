package dev.ladle.merger.condition;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Decimals;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import java.math.BigDecimal;
import java.util.Locale;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;

/** Turns the leaves of a parsed expression into operands. */
record Operands(SqlText sql, Schema schema, Literals literals) {
  static Expression withoutBrackets(Expression expression) {
    return expression instanceof ParenthesedExpressionList<?> list && list.size() == 1
        ? withoutBrackets(list.get(0))
        : expression;
  }

  static boolean isColumn(Expression expression) {
    return withoutBrackets(expression) instanceof net.sf.jsqlparser.schema.Column;
  }

  Operand column(Expression expression) {
    if (!(withoutBrackets(expression) instanceof net.sf.jsqlparser.schema.Column named)
        || !named.toString().equals(named.getColumnName())) {
      throw sql.unsupported(expression, "a column's plain name there");
    }
    String name = named.getColumnName();
    if (name.startsWith("\"")) {
      // Hive and the source read this as text, and standard SQL as a name.
      throw sql.unsupported(name, "single quotes for text, and back quotes for a column");
    }
    int index = schema.require(named.getUnquotedColumnName(), sql.option());
    return new Operand(schema.type(index), index, null);
  }

  /**
   * Returns a column or a literal that is compared with, or assigned to, the column {@code other}.
   */
  Operand meeting(Operand other, Expression expression, boolean mustFit) {
    if (isColumn(expression)) {
      return column(expression);
    }
    Vector value = new Vector(other.type());
    if (withoutBrackets(expression) instanceof NullValue) {
      value.addNull();
      return Operand.of(value);
    }
    String name = schema.name(other.column());
    String text = text(withoutBrackets(expression), other, name);
    try {
      literals.parse(text, value);
      return Operand.of(value);
    } catch (ValueParser.BadValueException e) {
      if (!mustFit && other.isExact() && text.matches("[-+]?\\d{0,30}(\\d\\.?|\\.\\d{1,30})")) {
        Vector wide = new Vector(ColumnType.decimal(65, 30));
        Decimals.add(wide, new BigDecimal(text));
        return Operand.of(wide);
      }
      throw new UsageException(
          "%s has %s for column %s, which needs %s. Change the value.",
          sql.option(), Words.quoted(text), name, e.getMessage());
    }
  }

  /** Returns a literal as it was typed, whatever the column's type. */
  String typed(Expression literal, Operand column) {
    return text(
        withoutBrackets(literal),
        new Operand(ColumnType.of(ColumnType.Kind.BIGINT), column.column(), null),
        schema.name(column.column()));
  }

  private String text(Expression literal, Operand other, String name) {
    if (literal instanceof StringValue quoted && quoted.getPrefix() == null) {
      return quoted.getNotExcapedValue();
    }
    if (literal instanceof DateTimeLiteralExpression typed) {
      return checked(literal, typed.getType().name(), typed.getValue().replace("'", ""));
    }
    if (literal instanceof CastExpression typed && typed.isImplicitCast()) {
      return checked(
          literal,
          typed.getColDataType().getDataType(),
          text(typed.getLeftExpression(), other, name));
    }
    Expression magnitude =
        literal instanceof SignedExpression signed && signed.getSign() != '~'
            ? signed.getExpression()
            : literal;
    if (!(magnitude instanceof LongValue
        || magnitude instanceof DoubleValue
        || literal instanceof BooleanValue)) {
      throw sql.unsupported(literal, "a column, a number, quoted text, TRUE, FALSE or NULL there");
    }
    if (other.type().kind() == ColumnType.Kind.STRING) {
      throw new UsageException(
          "%s has %s for column %s, which holds text. Put it in single quotes.",
          sql.option(), literal, name);
    }
    return literal instanceof BooleanValue truth
        ? (truth.getValue() ? "1" : "0")
        : literal.toString();
  }

  /**
   * The column's type decides how a literal is read, so the literal's own must not say otherwise.
   */
  private String checked(Expression literal, String type, String text) {
    String day = "\\d{4}-\\d\\d?-\\d\\d?";
    String pattern =
        switch (type.toUpperCase(Locale.ROOT)) {
          case "DATE" -> day;
          case "TIME" -> "-?\\d+:.*";
          default -> day + "([ T].*)?";
        };
    if (!text.matches(pattern)) {
      throw sql.unsupported(literal, "DATE '2024-03-01' or TIMESTAMP '2024-03-01 12:00:00'");
    }
    return text;
  }
}

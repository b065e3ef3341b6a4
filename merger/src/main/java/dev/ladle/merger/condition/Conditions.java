package dev.ladle.merger.condition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.UsageException;
import dev.ladle.formats.FileFormat;
import dev.ladle.merger.edit.RowView;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;

/** Compiles a condition into a test of rows, with SQL's three truth values. */
public final class Conditions {
  private static final String ALLOWED = "comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT";

  // In this order, AND is the least of its sides, OR the greatest, and NOT a change of sign.
  private static final int FALSE = -1;
  private static final int UNKNOWN = 0;
  private static final int TRUE = 1;

  private interface Truth {
    int of(RowView row);

    default Truth negatedIf(boolean negated) {
      return negated ? row -> -of(row) : this;
    }
  }

  private final SqlText sql;
  private final Operands operands;

  private final HiddenValues hidden;

  private Conditions(SqlText sql, Schema schema, FileFormat format, HiddenValues hidden) {
    this.hidden = hidden;
    this.sql = sql;
    this.operands = new Operands(sql, schema, new Literals(format));
  }

  /** Returns a test that passes only where the condition is true. Errors name {@code option}. */
  public static Predicate<RowView> compile(
      String text, String option, Schema schema, FileFormat format) {
    return compile(text, option, schema, format, HiddenValues.NONE);
  }

  public static Predicate<RowView> compile(
      String text, String option, Schema schema, FileFormat format, HiddenValues hidden) {
    return compile(text, option, schema, format, hidden, TRUE);
  }

  /** Returns a test that passes only where the condition is false. */
  public static Predicate<RowView> compileNegated(
      String text, String option, Schema schema, FileFormat format) {
    return compile(text, option, schema, format, HiddenValues.NONE, FALSE);
  }

  private static Predicate<RowView> compile(
      String text,
      String option,
      Schema schema,
      FileFormat format,
      HiddenValues hidden,
      int wanted) {
    SqlText sql = new SqlText(text, option);
    try {
      Truth truth = new Conditions(sql, schema, format, hidden).compile(sql.condition());
      sql.checkWords(schema);
      return row -> truth.of(row) == wanted;
    } catch (StackOverflowError e) {
      throw new UsageException(option + " nests thousands of operators. Simplify it.");
    }
  }

  /** Returns the columns that a condition names. */
  public static List<String> columns(String text, String option, Schema schema) {
    return new SqlText(text, option).columns(schema);
  }

  private Truth compile(Expression bracketed) {
    Expression expression = Operands.withoutBrackets(bracketed);
    if (expression instanceof AndExpression || expression instanceof OrExpression) {
      return chain((BinaryExpression) expression);
    }
    if (expression instanceof NotExpression not && !not.isExclamationMark()) {
      return compile(not.getExpression()).negatedIf(true);
    }
    if (expression instanceof IsNullExpression test) {
      Operand column = operands.column(test.getLeftExpression());
      if (hidden.absent().contains(name(column))) {
        return row -> UNKNOWN;
      }
      return ((Truth) row -> column.isNull(row) ? TRUE : FALSE)
          .negatedIf(test.isNot() || test.isUseNotNull());
    }
    if (expression instanceof ComparisonOperator comparison
        && comparison.getOldOracleJoinSyntax() == 0
        && comparison.getOraclePriorPosition() == 0) {
      return compare(
          comparison.getLeftExpression(),
          comparison.getStringExpression(),
          comparison.getRightExpression());
    }
    if (expression instanceof Between between && !between.isUsingSymmetric()) {
      Truth above = compare(between.getLeftExpression(), ">=", between.getBetweenExpressionStart());
      Truth below = compare(between.getLeftExpression(), "<=", between.getBetweenExpressionEnd());
      return ((Truth) row -> Math.min(above.of(row), below.of(row))).negatedIf(between.isNot());
    }
    if (expression instanceof InExpression in
        && in.getRightExpression() instanceof ParenthesedExpressionList<?> list) {
      return in(in.getLeftExpression(), list).negatedIf(in.isNot());
    }
    if (expression instanceof LikeExpression like
        && like.getLikeKeyWord() == LikeExpression.KeyWord.LIKE) {
      return like(like).negatedIf(like.isNot());
    }
    if (expression instanceof BooleanValue constant) {
      return row -> constant.getValue() ? TRUE : FALSE;
    }
    if (Operands.isColumn(expression)
        && operands.column(expression).type().kind() == ColumnType.Kind.BOOLEAN) {
      return compare(expression, "=", new BooleanValue(true));
    }
    throw sql.unsupported(expression, ALLOWED);
  }

  // This is a loop, because a chain of a thousand ORs is a tree a thousand levels deep.
  private Truth chain(BinaryExpression last) {
    List<Truth> parts = new ArrayList<>();
    Expression rest = last;
    for (;
        rest.getClass() == last.getClass();
        rest = ((BinaryExpression) rest).getLeftExpression()) {
      parts.add(compile(((BinaryExpression) rest).getRightExpression()));
    }
    parts.add(compile(rest));
    return combine(parts, last instanceof OrExpression ? TRUE : FALSE);
  }

  private static Truth combine(List<Truth> parts, int decisive) {
    return row -> {
      int result = -decisive;
      for (int i = 0; i < parts.size() && result != decisive; i++) {
        int part = parts.get(i).of(row);
        result = part == -decisive ? result : part;
      }
      return result;
    };
  }

  private Truth compare(Expression left, String operator, Expression right) {
    boolean columnFirst = Operands.isColumn(left) || !Operands.isColumn(right);
    Operand column = operands.column(columnFirst ? left : right);
    Expression value = columnFirst ? right : left;
    if (!Set.of("=", "<>", "!=").contains(operator)) {
      checkNotHashed(column, operator);
    } else if (isMaskedValue(column, value)) {
      return in(columnFirst ? left : right, List.of(value)).negatedIf(!operator.equals("="));
    }
    Operand other = operands.meeting(column, value, false);
    ToIntFunction<RowView> order =
        column
            .comparing(other)
            .orElseThrow(
                () ->
                    new UsageException(
                        "%s compares %s with %s, whose types are too unlike. Compare like with"
                            + " like.",
                        sql.option(), left, right));
    IntPredicate holds =
        switch (operator) {
          case "=" -> sign -> sign == 0;
          case "<>", "!=" -> sign -> sign != 0;
          case "<" -> sign -> sign < 0;
          case "<=" -> sign -> sign <= 0;
          case ">" -> sign -> sign > 0;
          case ">=" -> sign -> sign >= 0;
          default -> throw sql.unsupported(operator, ALLOWED);
        };
    int direction = columnFirst ? 1 : -1;
    return row ->
        column.isNull(row) || other.isNull(row)
            ? UNKNOWN
            : holds.test(direction * Integer.signum(order.applyAsInt(row))) ? TRUE : FALSE;
  }

  private String name(Operand column) {
    return operands.schema().name(column.column());
  }

  private boolean isMaskedValue(Operand column, Expression value) {
    return hidden.spellings().containsKey(name(column))
        && !Operands.isColumn(value)
        && !(Operands.withoutBrackets(value) instanceof NullValue);
  }

  private void checkNotHashed(Operand column, String operator) {
    if (hidden.hashed().contains(name(column))) {
      throw new UsageException(
          "%s uses %s on %s, which is stored as a hash. Use = or IN with whole values.",
          sql.option(), operator, name(column));
    }
  }

  /** An erasure request can list thousands of keys, so plain values are searched, not scanned. */
  private Truth in(Expression left, List<? extends Expression> list) {
    if (list.isEmpty()) {
      // The parser accepts an empty list, and NOT IN () would match every row.
      throw new UsageException(
          sql.option()
              + " has an IN with no values. Check the variable that should have supplied them.");
    }
    Operand column = operands.column(left);
    Schema one = new Schema(List.of(new Column("value", column.type())));
    Batch values = new Batch(one);
    List<Truth> parts = new ArrayList<>();
    for (Expression item : list) {
      if (isMaskedValue(column, item)) {
        requireNonNull(hidden.spellings().get(name(column)))
            .apply(operands.typed(item, column))
            .forEach(spelling -> values.column(0).addBytes(spelling.getBytes(UTF_8)));
        continue;
      }
      Vector literal = operands.meeting(column, item, false).literal();
      if (literal != null
          && literal.type().equals(column.type())
          && !column.isFloating()
          && !(item instanceof NullValue)) {
        values.column(0).addFrom(literal, 0);
      } else {
        parts.add(compare(left, "=", item));
      }
    }
    new Key(one, one.names()).sort(values);
    parts.add(
        row -> {
          if (column.isNull(row)) {
            return UNKNOWN;
          }
          Batch sought = new Batch(one, new Vector[] {column.vector(row)});
          int at = values.firstAtOrAfter(0, values.size(), sought, column.index(row));
          return at < values.size() && values.compareRows(at, sought, column.index(row)) == 0
              ? TRUE
              : FALSE;
        });
    return combine(parts, TRUE);
  }

  private Truth like(LikeExpression like) {
    Operand column = operands.column(like.getLeftExpression());
    checkNotHashed(column, "LIKE");
    if (!column.type().isText()
        || !(like.getRightExpression() instanceof StringValue written)
        || like.getEscape() != null) {
      throw sql.unsupported(
          like,
          "LIKE on a text column with a quoted pattern, in which a backslash escapes % and _");
    }
    Pattern pattern = LikePattern.compile(written.getNotExcapedValue());
    return row ->
        column.isNull(row)
            ? UNKNOWN
            : pattern.matcher(ValuePrinter.show(column.vector(row), column.index(row))).matches()
                ? TRUE
                : FALSE;
  }
}

package dev.ladle.extractor.jdbc.connection;

import com.zaxxer.hikari.HikariConfig;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a database departs from standard SQL and from JDBC's types. This class is the standard
 * itself.
 */
public class Dialect {
  private static final int LONGEST_SILENCE_MILLIS = 1_800_000;

  /**
   * The parts of a statement that updates a row or else adds it. They hold SQL, and {@code insert}
   * only adds it.
   */
  public record Upsert(
      Relation table,
      String insert,
      List<String> columns,
      List<String> values,
      List<String> key,
      List<String> others) {
    /** Returns a statement that takes a value for each column in turn. */
    public Bound inOrder(String text) {
      return new Bound(text, columns);
    }

    /** Returns the column as it is set to its value, or compared with it. */
    public String equal(String column) {
      return column + " = " + values.get(columns.indexOf(column));
    }
  }

  /** Returns the driver's class, if Ladle comes with it. */
  public @Nullable String driver() {
    return null;
  }

  /** Returns settings of the driver, which the user's own override. */
  public Map<String, String> driverDefaults() {
    return Map.of();
  }

  /** False for a dialect that was written from its maker's manual alone. */
  public boolean isTested() {
    return true;
  }

  /** Sets up a new connection. */
  public void prepare(Connection connection) throws SQLException {
    try {
      if (connection.getNetworkTimeout() == 0) {
        connection.setNetworkTimeout(Runnable::run, LONGEST_SILENCE_MILLIS);
      }
    } catch (SQLFeatureNotSupportedException
        | AbstractMethodError embeddedOrOld) { // The driver's own timeout holds.
    }
    if (connection.getTransactionIsolation() == Connection.TRANSACTION_READ_UNCOMMITTED) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
  }

  /** Returns the statement that gives a transaction Ladle's settings. */
  public Optional<String> beginning() {
    return Optional.empty();
  }

  /** Sets up the pool. Many drivers stream a result only inside a transaction. */
  public void configure(HikariConfig pool) {
    pool.setAutoCommit(false);
  }

  /** Makes the statement for a query. {@code streamed} is true if its result may be of any size. */
  public Statement statement(Connection connection, Sql query, boolean streamed)
      throws SQLException {
    // A question mark in the user's SQL is a parameter only to a prepared statement.
    return query.values().isEmpty()
        ? connection.createStatement()
        : connection.prepareStatement(query.text());
  }

  /** Returns what makes the driver hold no more than so many rows at once. */
  public int fetchSize(int rows, boolean streamed) {
    return rows;
  }

  /** Ends what the server is doing for these sessions, and their connections with it. */
  public void abort(List<JdbcSession> sessions) {
    for (JdbcSession session : sessions) {
      try {
        cancel(session.connection());
        session.cancelStatement();
      } catch (SQLException | AbstractMethodError endedOrUnable) {
        // The statement is over, or the driver has no way to end it.
      }
      session.disconnect();
    }
  }

  /** Ends work that is no JDBC statement. */
  protected void cancel(Connection connection) throws SQLException {}

  /** {@code mark} is the driver's sign for quoting, which is blank if it has none. */
  public String quote(String name, String mark) {
    if (mark.isBlank() && !name.matches("[\\p{L}_][\\p{L}\\p{N}_]*")) {
      throw new LadleException(
          "This database's driver cannot quote the name %s. Copy a view with a plain name.",
          Words.quoted(name));
    }
    return mark.isBlank() ? name : mark + name.replace(mark, mark + mark) + mark;
  }

  /** Returns what follows a table's name in a statement. */
  public String tableSuffix() {
    return "";
  }

  public SourceType type(ResultSetMetaData result, int column) throws SQLException {
    return JdbcType.of(result, column);
  }

  /** Returns the type that has this standard name: bigint, date or varchar. */
  public SourceType type(String name) {
    return JdbcType.parse(name);
  }

  /** Returns queries for the server's wall clock. The first that it understands counts. */
  public List<String> clockQueries() {
    return List.of(
        "SELECT LOCALTIMESTAMP FROM RDB$DATABASE",
        "VALUES LOCALTIMESTAMP",
        "VALUES CURRENT_TIMESTAMP",
        "SELECT CURRENT_TIMESTAMP",
        "SELECT CURRENT_TIMESTAMP FROM DUAL");
  }

  /** Returns an expression for a text that Ladle itself has chosen. */
  public String constant(String text) {
    if (text.contains("\\")) {
      throw new LadleException(
          "The name %s holds a backslash, which databases read in different ways. Rename it.",
          Words.quoted(text));
    }
    return "CAST('" + text.replace("'", "''") + "' AS VARCHAR(512))";
  }

  public String dateOf(String time) {
    return "CAST(" + time + " AS DATE)";
  }

  /** Returns what stands for a value that is compared with a column of this type. */
  public String placeholder(SourceType type) {
    return "?";
  }

  /** Returns what stands for a value that is written to a column of this type. */
  public String writtenPlaceholder(SourceType type) {
    return placeholder(type);
  }

  public final Sql compare(SourceColumn column, String operator, Sql.Value value) {
    return Sql.of(
        column.sql() + " " + operator + " " + placeholder(column.type()),
        JdbcType.isNational(column.type())
            ? new Sql.Value(Sql.Value.Kind.NATIONAL_TEXT, value.text())
            : value);
  }

  /** Returns the statement with its values written in, if the driver cannot bind them. */
  public Sql inline(Sql statement) {
    return statement;
  }

  /** Returns empty where one statement cannot do it. */
  public Optional<Bound> upsert(Upsert parts) {
    return Optional.empty();
  }

  /** Returns what stands between an INSERT's columns and its rows. */
  public String insertOptions() {
    return "";
  }

  /** Returns the statements that let a transaction write to a table. */
  public List<String> beforeWriting(Relation table) {
    return List.of();
  }

  /** Returns the statements that undo those. */
  public List<String> afterWriting(Relation table) {
    return List.of();
  }

  /** Returns what takes the place of Ladle's own settings for a statement that the user wrote. */
  public List<String> beforeUsersStatement() {
    return List.of();
  }

  public Errors errors() {
    return new Errors();
  }

  /** A statement, with the column whose value each of its placeholders takes. */
  public record Bound(String text, List<String> columns) {}
}

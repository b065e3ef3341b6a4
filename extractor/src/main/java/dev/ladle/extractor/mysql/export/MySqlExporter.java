package dev.ladle.extractor.mysql.export;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.export.JdbcColumn;
import dev.ladle.extractor.jdbc.export.JdbcExporter;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into MySQL, which outside strict mode clips a value that does not fit and carries on.
 */
public final class MySqlExporter extends JdbcExporter {
  private static final int DATA_TRUNCATED = 1265;
  private static final int DEPRECATED_SYNTAX = 1287;
  private static final int VALUES_AT_ONCE = 2048;

  private static final Double NEGATIVE_ZERO = -0.0;

  private String settings = "";
  private volatile boolean loads;

  public MySqlExporter(
      JdbcPool database, MySqlMetadata metadata, ExportMode mode, Reporter reporter) {
    super(database, metadata, MySqlTargets.describe(database, metadata, mode), mode, reporter);
  }

  @Override
  protected JdbcColumn field(SourceColumn column, ColumnType source, Zone zone) {
    return new MySqlColumn(column, source, zone);
  }

  @Override
  protected boolean canUndo(Relation table) {
    return table.isTransactional();
  }

  @Override
  protected String call() {
    return "CALL " + Sql.INLINE_MARK;
  }

  @Override
  protected void checkKey() {
    Relation target = target().relation();
    if (!(mode instanceof ExportMode.Upsert) || !target.isTable()) {
      super.checkKey();
      return;
    }
    List<String> key = Relation.names(target.require(mode.key(), "--update-key"));
    if (target.indexes().stream()
        .noneMatch(index -> index.unique() && key.containsAll(index.columns()))) {
      String problem =
          "--update-mode allowinsert finds rows by the unique indexes of "
              + target.name()
              + ", and --update-key is not one. Create a unique index on it.";
      if (target.indexes().stream().noneMatch(Relation.Index::unique)) {
        throw new LadleException(problem);
      }
      reporter.warning(Warning.KEY_NOT_UNIQUE, problem);
    }
  }

  // The server checks the account's privileges when it prepares a statement.
  @Override
  protected void checkStatement(Connection connection, String text) throws SQLException {
    connection
        .unwrap(JdbcConnection.class)
        .getPropertySet()
        .getBooleanProperty(PropertyKey.emulateUnsupportedPstmts)
        .setValue(false);
    MySqlDialect.onServer(connection, text).close();
  }

  @Override
  protected Transactions transactions(List<JdbcColumn> fields, Origin origin) {
    if (origin == Origin.TYPED_FILES && !counterIsInKey()) {
      counter(fields)
          .filter(id -> target().relation().isUnique(List.of(id.column().name())))
          .ifPresent(MySqlColumn::refuseSecondZero);
    }
    loads =
        mode instanceof ExportMode.Insert
            && !database
                .list(
                    Sql.of("SHOW VARIABLES WHERE Variable_name = 'local_infile' AND Value = 'ON'"),
                    row -> true)
                .isEmpty();
    settings =
        "SET SESSION sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES"
            + (keepsZero(origin) ? ",NO_AUTO_VALUE_ON_ZERO')" : "')")
            // What is only noted, such as spaces that were trimmed, is no reason to take a load
            // back.
            + ", sql_notes = 0"
            + (mode.staging() == null ? "" : ", sql_safe_updates = 0")
            + zoneFor(fields);
    return (session, table) -> {
      session.execute(settings);
      session.beginWriting(table);
    };
  }

  /** The present offset keeps NOW() right, and has no repeated hour for two instants to share. */
  private String zoneFor(List<JdbcColumn> fields) {
    List<MySqlColumn> timestamps = own(fields).filter(MySqlColumn::isTimestamp).toList();
    if (timestamps.isEmpty() || !timestamps.stream().allMatch(MySqlColumn::sendsInstants)) {
      return "";
    }
    ZoneOffset offset =
        database.one(
            Sql.of("SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), NOW())"),
            row -> ZoneOffset.ofTotalSeconds(row.getInt(1)));
    return ", time_zone = '" + offset.getId().replace("Z", "+00:00") + "'";
  }

  private static Stream<MySqlColumn> own(List<JdbcColumn> fields) {
    return fields.stream().map(MySqlColumn.class::cast);
  }

  private Optional<MySqlColumn> counter(List<JdbcColumn> fields) {
    return own(fields)
        .filter(field -> field.column().name().equals(target().counter()))
        .findFirst();
  }

  private boolean counterIsInKey() {
    return mode.key().stream().anyMatch(name -> name.equalsIgnoreCase(target().counter()));
  }

  private boolean keepsZero(Origin origin) {
    return origin != Origin.OTHER_TEXT || counterIsInKey();
  }

  /** The driver can join rows into one INSERT too, but encodes each value twice to do so. */
  @Override
  protected OptionalLong writeTogether(
      JdbcSession session, Writing writing, List<List<@Nullable Object>> rows) throws IOException {
    if (mode instanceof ExportMode.Update || mode instanceof ExportMode.Call) {
      return super.writeTogether(session, writing, rows);
    }
    if (loads && load(session, writing, rows)) {
      return OptionalLong.of(0);
    }
    int width = writing.fields().size();
    return session.use(
        connection -> {
          for (int from = 0; from < rows.size(); ) {
            int count = Math.min(1 + VALUES_AT_ONCE / Math.max(1, width), rows.size() - from);
            try (PreparedStatement statement =
                connection.prepareStatement(writing.statements().forRows(count))) {
              for (; from + count <= rows.size(); from += count) {
                for (int row = 0; row < count; row++) {
                  bindRow(
                      statement,
                      1 + row * width,
                      writing.statements().steps().get(0),
                      writing,
                      rows.get(from + row));
                }
                statement.execute();
              }
            }
          }
          return OptionalLong.of(0);
        });
  }

  /** After one try that was not clean, INSERT takes over, and says what is wrong if anything is. */
  private boolean load(JdbcSession session, Writing writing, List<List<@Nullable Object>> rows)
      throws IOException {
    List<MySqlColumn> fields = own(writing.fields()).toList();
    LoadData load =
        new LoadData(
            writing.into(), fields, counter(writing.fields()).map(fields::indexOf).orElse(-1));
    // For a column that is left out, LOAD DATA makes a value up where an INSERT fails.
    if (writing.into().columns().stream().filter(target()::takesValue).count() != fields.size()
        || !load.suits(rows)) {
      return false;
    }
    try {
      if (session.use(connection -> load.send(connection, rows))) {
        return true;
      }
    } catch (JdbcException e) {
      if (e.isTransient() || e.isConnectionLost()) {
        // A proxy that does not know the statement may drop the connection.
        loads = false;
        throw e;
      }
    }
    loads = false;
    session.rollback();
    writing.transactions().begin(session, writing.into());
    return false;
  }

  // The binary protocol also takes a BLOB that is too large to send as hex.
  @Override
  protected PreparedStatement prepareForOneRow(Connection connection, String text)
      throws SQLException {
    return MySqlDialect.onServer(connection, text);
  }

  // The driver's setObject searches for the type of every value.
  @Override
  protected void bind(
      PreparedStatement statement, int position, SourceType type, @Nullable Object value)
      throws SQLException {
    if (value instanceof String text) {
      statement.setString(position, text);
    } else if (value instanceof Long number) {
      statement.setLong(position, number);
    } else if (NEGATIVE_ZERO.equals(value)) {
      // As a number in SQL, it would lose its sign.
      statement.setString(position, "-0");
    } else {
      statement.setObject(position, value);
    }
  }

  /**
   * Strict mode refuses an ENUM's own empty value, so it is turned off for such a row, and any
   * other warning fails it.
   */
  @Override
  protected boolean execute(
      PreparedStatement statement, Writing writing, List<@Nullable Object> row)
      throws SQLException {
    List<String> emptyEnums =
        IntStream.range(0, row.size())
            .filter(
                i ->
                    writing.origin() != Origin.OTHER_TEXT
                        && ((MySqlColumn) writing.fields().get(i)).isEmptyEnum(row.get(i)))
            .mapToObj(i -> writing.fields().get(i).column().name())
            .toList();
    if (emptyEnums.isEmpty()) {
      return statement.execute();
    }
    try (Statement session = statement.getConnection().createStatement()) {
      session.execute(
          "SET SESSION sql_mode = "
              + MySqlDialect.sqlModeWithout(
                  "STRICT_ALL_TABLES", "STRICT_TRANS_TABLES", "TRADITIONAL"));
      boolean hasResult = statement.execute();
      try (ResultSet warning = session.executeQuery("SHOW WARNINGS")) {
        while (warning.next()) {
          int code = warning.getInt("Code");
          String message = warning.getString("Message");
          boolean expected =
              code == DATA_TRUNCATED
                  && emptyEnums.stream().anyMatch(column -> message.contains("'" + column + "'"));
          if (!expected
              && code != DEPRECATED_SYNTAX
              && !warning.getString("Level").equals("Note")) {
            writing.run().doubt(canUndo(writing.into()) ? 0 : 1);
            throw new SQLException(message, "01000", code);
          }
        }
      }
      session.execute(settings);
      return hasResult;
    }
  }

  @Override
  protected void finish(Writing writing) {
    long zeros = counter(writing.fields()).map(MySqlColumn::zeros).orElse(0L);
    if (zeros > 0 && !keepsZero(writing.origin()) && !(mode instanceof ExportMode.Update)) {
      reporter.warning(
          Warning.NEW_IDS,
          "MySQL gave a new %s to %s with 0 there, as it does for Sqoop. To keep the 0, export"
              + " Parquet, or name the column in --update-key.",
          target().counter(),
          Words.count(zeros, "row"));
    }
  }
}

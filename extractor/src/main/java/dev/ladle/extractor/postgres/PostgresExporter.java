package dev.ladle.extractor.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.ValuePrinter;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.export.JdbcColumn;
import dev.ladle.extractor.jdbc.export.JdbcExporter;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.Zone;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Adds rows by COPY where the table allows it. Every value travels as its text. */
final class PostgresExporter extends JdbcExporter {
  // No file type holds these, but text may. The server judges them.

  private static final Predicate<String> BEYOND_FILES =
      Pattern.compile(
              "(?i)[-+]?infinity|nan|24:00:00(\\.0*)?|\\d+-\\d\\d-\\d\\d.*("
                  + " BC|:\\d\\d(\\.\\d+)?[-+Z][\\d:]*)")
          .asMatchPredicate();
  private final Map<String, Boolean> takesCopy = new ConcurrentHashMap<>();

  PostgresExporter(
      JdbcPool database, PostgresMetadata metadata, ExportMode mode, Reporter reporter) {
    super(database, metadata, metadata.target(mode), mode, reporter);
  }

  @Override
  protected JdbcColumn field(SourceColumn column, ColumnType source, Zone zone) {
    SourceType.Family family = column.type().family();
    boolean scalar =
        column.type().isDate()
            || family == SourceType.Family.TIME
            || family == SourceType.Family.DECIMAL;
    return new JdbcColumn(column, source, zone) {
      @Override
      protected Object convert(Vector from, int row)
          throws UnfitException, ValueParser.BadValueException {
        String text = scalar && source.isText() ? ValuePrinter.show(from, row).strip() : "";
        // PostgreSQL would drop an offset beside a type that has no zone.

        if (BEYOND_FILES.test(text)
            && (family == SourceType.Family.TIMESTAMP
                || !text.matches(".*:\\d\\d(\\.\\d+)?[-+Z].*"))) {
          return text;
        }
        return family == SourceType.Family.DECIMAL
                && column.type().size() == 0
                && text.matches("-?\\d+(\\.\\d+)?")
            ? text
            : PostgresText.of(super.convert(from, row));
      }
    };
  }

  @Override
  protected String call() {
    Relation routine = target().relation();
    boolean procedure =
        database.one(
            PostgresMetadata.catalog(
                "SELECT prokind = 'p' FROM pg_proc WHERE oid = ?::regproc", routine.from()),
            row -> row.getBoolean(1));
    return (procedure ? "CALL " : "SELECT ") + Sql.INLINE_MARK;
  }

  @Override
  protected void bind(
      PreparedStatement statement, int position, SourceType type, @Nullable Object value)
      throws SQLException {
    statement.setObject(position, value, Types.OTHER);
  }

  @Override
  protected OptionalLong writeTogether(
      JdbcSession session, Writing writing, List<List<@Nullable Object>> rows) throws IOException {
    Relation into = writing.into();
    List<JdbcColumn> fields = writing.fields();
    if (!(mode instanceof ExportMode.Insert)
        || fields.stream().anyMatch(field -> PostgresType.isMoney(field.column().type()))
        || !takesCopy(session, into)) {
      return super.writeTogether(session, writing, rows);
    }
    StringBuilder text = new StringBuilder();
    for (List<@Nullable Object> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        Object value = row.get(i);
        text.append(i == 0 ? "" : ",")
            .append(value == null ? "" : '"' + value.toString().replace("\"", "\"\"") + '"');
      }
      text.append('\n');
    }
    String copy =
        "COPY "
            + into.from()
            + fields.stream()
                .map(field -> field.column().sql())
                .collect(joining(", ", " (", ") FROM STDIN (FORMAT csv)"));
    session.use(
        connection ->
            connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn(copy, new ByteArrayInputStream(text.toString().getBytes(UTF_8))));
    return OptionalLong.of(0);
  }

  /** COPY refuses views and row-level security, and passes over rules. */
  private boolean takesCopy(JdbcSession session, Relation table) throws IOException {
    Boolean known = takesCopy.get(table.from());
    if (known == null) {
      known =
          session
              .list(
                  PostgresMetadata.catalog(
                      "SELECT relkind IN ('r', 'p') AND NOT relrowsecurity AND NOT relhasrules FROM"
                          + " pg_class WHERE oid = ?::regclass",
                      table.from()),
                  0,
                  row -> row.getBoolean(1))
              .get(0);
      takesCopy.put(table.from(), known);
    }
    return known;
  }
}

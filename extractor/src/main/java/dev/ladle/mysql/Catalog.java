package dev.ladle.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.MysqlType;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.result.Field;
import dev.ladle.run.LadleException;
import dev.ladle.run.UsageException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks MySQL what its tables and queries hold. */
public final class Catalog {
  private static final long USUAL_COLUMN_BYTES = 16;
  private static final String CONDITIONS = "$CONDITIONS";

  /** A table's full name. */
  public record Name(String database, String table) {}

  private record IndexPart(String index, boolean unique, boolean sorted, @Nullable String column) {}

  private record Status(String engine, long rowBytes, String comment) {}

  private final Database database;

  public Catalog(Database database) {
    this.database = database;
  }

  private Optional<String> urlDatabase() {
    return database.one(Sql.of("SELECT DATABASE()"), row -> Optional.ofNullable(row.getString(1)));
  }

  public String currentDatabase() {
    return urlDatabase()
        .orElseThrow(
            () ->
                new UsageException(
                    "--connect names no database. End it with one, as in jdbc:mysql://host/shop."));
  }

  public List<String> databases() {
    return database.list(Sql.of("SHOW DATABASES"), row -> row.getString(1));
  }

  /** Tables and views. */
  public List<String> tables(String schema) {
    return database.list(Sql.of("SHOW TABLES FROM " + Sql.quote(schema)), row -> row.getString(1));
  }

  /** A table of the URL's database, or {@code DATABASE.TABLE}. */
  public Name resolve(String typed) {
    String[] parts = typed.split("\\.", -1);
    // A table's own name can hold a dot too.
    return parts.length == 2 && !urlDatabase().map(this::tables).orElse(List.of()).contains(typed)
        ? new Name(parts[0], parts[1])
        : new Name(currentDatabase(), typed);
  }

  public Relation table(String typed) {
    Name name = resolve(typed);
    return table(name.database, name.table);
  }

  public Relation table(String schema, String name) {
    String from = Sql.quote(schema) + "." + Sql.quote(name);
    List<SourceColumn> columns = columns(from);
    Status status =
        database
            .list(
                Sql.of(
                    "SELECT engine, avg_row_length, table_comment FROM information_schema.tables"
                        + " WHERE table_schema = ? AND table_name = ?",
                    schema,
                    name),
                row ->
                    new Status(
                        requireNonNullElse(row.getString(1), ""),
                        row.getLong(2),
                        requireNonNullElse(row.getString(3), "")))
            .stream()
            .findFirst()
            .orElse(new Status("", 0, ""));
    boolean view = status.engine.isEmpty();
    // A table of one page reports that page as a row or two, and a new one reports nothing.
    long rowBytes = status.rowBytes > 0 ? status.rowBytes : USUAL_COLUMN_BYTES * columns.size();
    return new Relation(
        schema,
        name,
        from,
        columns,
        view ? List.of() : indexes(from, Relation.names(columns)),
        List.of(),
        status.engine,
        rowBytes,
        view ? "" : status.comment);
  }

  /** Every column that the account may see, the invisible ones too. */
  private List<SourceColumn> columns(String from) {
    return database.list(
        Sql.of("SHOW FULL COLUMNS FROM " + from),
        row ->
            new SourceColumn(
                row.getString("Field"),
                Sql.quote(row.getString("Field")),
                MySqlType.parse(row.getString("Type")),
                row.getString("Null").equals("YES"),
                requireNonNullElse(row.getString("Collation"), ""),
                requireNonNullElse(row.getString("Comment"), ""),
                stamping(row)));
  }

  private static SourceColumn.Stamping stamping(ResultSet column) throws SQLException {
    if (requireNonNullElse(column.getString("Extra"), "").matches("(?i).*on update.*")) {
      return SourceColumn.Stamping.ON_UPDATE;
    }
    return requireNonNullElse(column.getString("Default"), "")
            .matches("(?i)(current_timestamp|now\\(|curdate\\().*")
        ? SourceColumn.Stamping.ON_INSERT
        : SourceColumn.Stamping.NEVER;
  }

  private List<Relation.Index> indexes(String from, List<String> visible) {
    Map<String, List<IndexPart>> byName = new LinkedHashMap<>();
    database
        .list(
            Sql.of("SHOW INDEX FROM " + from),
            row ->
                new IndexPart(
                    row.getString("Key_name"),
                    row.getInt("Non_unique") == 0,
                    "A".equals(row.getString("Collation")) && row.getObject("Sub_part") == null,
                    row.getString("Column_name")))
        .forEach(part -> byName.computeIfAbsent(part.index, name -> new ArrayList<>()).add(part));
    List<Relation.Index> indexes = new ArrayList<>();
    byName.forEach(
        (name, parts) -> {
          List<String> plain =
              parts.stream()
                  .map(part -> requireNonNullElse(part.column, ""))
                  .takeWhile(visible::contains)
                  .toList();
          if (!plain.isEmpty()) {
            indexes.add(
                new Relation.Index(
                    name,
                    parts.get(0).unique && plain.size() == parts.size(),
                    parts.stream().allMatch(IndexPart::sorted),
                    plain));
          }
        });
    return indexes;
  }

  /** Fails if one of the columns has changed its type: rows read meanwhile may mix old and new. */
  public void checkUnchanged(Relation relation, List<SourceColumn> read) {
    if (relation.isTable()) {
      Map<String, MySqlType> now =
          columns(relation.from()).stream()
              .collect(Collectors.toMap(SourceColumn::name, SourceColumn::type));
      for (SourceColumn column : read) {
        if (column.sql().equals(Sql.quote(column.name()))
            && !column.type().equals(now.get(column.name()))) {
          throw new LadleException(
              "Column "
                  + column.name()
                  + " of "
                  + relation.name()
                  + " was altered during the read, so nothing was published. Run again.");
        }
      }
    }
  }

  /**
   * A query as a derived table. Splits and windows then filter its result, so that no OR inside it
   * can escape them.
   */
  public Relation query(String written) throws IOException {
    String from =
        "(" + written.strip().replaceFirst(";+$", "").replace(CONDITIONS, "(1 = 1)") + "\n) AS q";
    return database.retrying(session -> describe(session, from));
  }

  private static Relation describe(Session session, String from) throws IOException {
    List<SourceColumn> columns = new ArrayList<>();
    List<String> keyParts = new ArrayList<>();
    // Only with this setting does the driver tell TINYINT(1) from TINYINT.
    session.discardAfterUse();
    session.use(
        connection -> {
          connection.getPropertySet().getBooleanProperty(PropertyKey.tinyInt1isBit).setValue(true);
          return true;
        });
    session.stream(
        Sql.of("SELECT * FROM " + from + " LIMIT 0"),
        rows -> {
          ResultSetMetaData result = rows.getMetaData();
          for (int i = 1; i <= result.getColumnCount(); i++) {
            String name = result.getColumnLabel(i);
            columns.add(SourceColumn.computed(name, Sql.quote(name), declaredType(result, i)));
            if (field(result, i).isPrimaryKey()) {
              keyParts.add(name);
            }
          }
        });
    return new Relation(
        "",
        "the query",
        from,
        withCollations(session, from, columns),
        List.of(),
        keyParts,
        "",
        USUAL_COLUMN_BYTES * columns.size(),
        "");
  }

  /**
   * A result's description gives the character set that text is sent in, not the one it is kept in.
   */
  private static List<SourceColumn> withCollations(
      Session session, String from, List<SourceColumn> columns) {
    String collations =
        columns.stream()
            .map(
                column ->
                    column.type().holdsCharacters() ? "COLLATION(MIN(" + column.sql() + "))" : "''")
            .collect(joining(", ", "SELECT COUNT(*), ", " FROM " + from + " WHERE FALSE"));
    return session
        .list(
            Sql.of(collations),
            row -> {
              List<SourceColumn> described = new ArrayList<>();
              for (SourceColumn column : columns) {
                String collation = requireNonNullElse(row.getString(described.size() + 2), "");
                described.add(column.withCollation(collation.equals("binary") ? "" : collation));
              }
              return described;
            })
        .get(0);
  }

  private static Field field(ResultSetMetaData result, int column) {
    return ((com.mysql.cj.jdbc.result.ResultSetMetaData) result).getFields()[column - 1];
  }

  private static String declaredType(ResultSetMetaData result, int column) throws SQLException {
    Field field = field(result, column);
    String name = result.getColumnTypeName(column).toLowerCase(Locale.ROOT);
    if (field.getMysqlTypeId() == MysqlType.FIELD_TYPE_TINY && !name.startsWith("tinyint")) {
      return "tinyint(1)";
    }
    // The driver calls both of these CHAR, yet MySQL sorts them by number.
    if ((field.getFlags() & (256 | 2048)) != 0) {
      return "enum";
    }
    return switch (name) {
      case "decimal", "decimal unsigned" ->
          "decimal("
              + Math.min(
                  65, Math.max(result.getPrecision(column), Math.max(1, result.getScale(column))))
              + ","
              + result.getScale(column)
              + ")";
      case "datetime", "timestamp", "time" -> name + "(" + Math.min(6, field.getDecimals()) + ")";
      case "bit" -> name + "(" + field.getLength() + ")";
      default -> name;
    };
  }
}

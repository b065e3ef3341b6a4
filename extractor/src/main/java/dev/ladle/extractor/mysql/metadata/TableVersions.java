package dev.ladle.extractor.mysql.metadata;

import static java.util.stream.Collectors.toMap;

import dev.ladle.common.model.TableVersion;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.CatalogCache;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables' versions. InnoDB's list is read once for each database, since MySQL goes through
 * all of its tables to make it. Where that list is out of date, a change is noticed one run later.
 */
public final class TableVersions {
  private static final int UNKNOWN_TABLE = 1109;

  private record Stored(String name, long id, @Nullable Long columnChanges) {}

  private final JdbcPool database;
  private final Map<String, List<Stored>> byDatabase = new HashMap<>();
  private @Nullable String server;

  private final InformationSchema catalog;

  public TableVersions(JdbcPool database) {
    this(new InformationSchema(database, new CatalogCache()));
  }

  TableVersions(InformationSchema catalog) {
    this.database = catalog.database();
    this.catalog = catalog;
  }

  public TableVersion of(Relation relation) {
    List<Stored> parts = relation.isTransactional() ? parts(relation) : List.of();
    return new TableVersion(
        server(),
        relation.isTable() ? number("UNIX_TIMESTAMP(create_time)", "tables", relation) : null,
        parts.isEmpty() ? null : innoDb(parts),
        relation.isTable()
            ? null
            : String.valueOf(number("CRC32(view_definition)", "views", relation)),
        generated(relation),
        partitions(parts),
        null);
  }

  private Map<String, String> generated(Relation relation) {
    return catalog
        .rows(
            "column_name, generation_expression",
            "columns WHERE generation_expression <> '' AND",
            relation.database(),
            relation.name(),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Returns the second of the last commit to the table. MySQL forgets it at a restart. */
  public @Nullable Long lastWrite(Relation relation) {
    return new TableVersions(database).number("UNIX_TIMESTAMP(update_time)", "tables", relation);
  }

  private @Nullable Long number(String expression, String from, Relation relation) {
    return catalog
        .rows(
            expression,
            from + " WHERE",
            relation.database(),
            relation.name(),
            row -> Optional.ofNullable(row.getObject(1, Long.class)))
        .stream()
        .flatMap(Optional::stream)
        .findFirst()
        .orElse(null);
  }

  private String server() {
    if (server == null) {
      // They come in this order, and MariaDB has only the first.
      List<String> names =
          database.list(
              Sql.of("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('hostname', 'server_uuid')"),
              row -> row.getString(2));
      server = Integer.toHexString(names.get(names.size() - 1).hashCode());
    }
    return server;
  }

  /** Returns the table or its partitions, oldest first. */
  private List<Stored> parts(Relation relation) {
    List<Stored> all = byDatabase.computeIfAbsent(relation.database(), this::list);
    String name = encoded(relation.database()) + "/" + encoded(relation.name()) + "(#[pP]#.*)?";
    // Some servers keep every name in lower case.
    for (String pattern : List.of(name, "(?i)" + name)) {
      Predicate<String> matches = Pattern.compile(pattern).asMatchPredicate();
      List<Stored> parts =
          all.stream()
              .filter(stored -> matches.test(stored.name))
              .sorted(Comparator.comparing(Stored::id))
              .toList();
      if (!parts.isEmpty()) {
        return parts;
      }
    }
    return List.of();
  }

  private static TableVersion.InnoDb innoDb(List<Stored> parts) {
    return new TableVersion.InnoDb(
        parts.get(0).id,
        parts.get(parts.size() - 1).id,
        parts.get(0).name.contains("#"),
        parts.stream()
            .map(Stored::columnChanges)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(null));
  }

  /**
   * InnoDB encodes a partition's name, so one that is not plain stands under the empty name, for
   * the whole table.
   */
  private static Map<String, Long> partitions(List<Stored> parts) {
    return parts.stream()
        .filter(part -> part.name.contains("#"))
        .collect(
            toMap(
                part -> part.name.replaceFirst(".*#", "").replaceFirst(".*@.*", ""),
                Stored::id,
                Long::sum));
  }

  private List<Stored> list(String schema) {
    for (String list : List.of("innodb_tables", "innodb_sys_tables")) {
      try {
        return database.list(
            Sql.of(
                "SELECT * FROM information_schema." + list + " WHERE name LIKE ?",
                schema.replaceAll("\\W", "%") + "/%"),
            row -> new Stored(row.getString("name"), row.getLong("table_id"), columnChanges(row)));
      } catch (JdbcException e) {
        if (!e.isDenied() && e.code() != UNKNOWN_TABLE) {
          throw e;
        }
      }
    }
    return List.of();
  }

  private static @Nullable Long columnChanges(ResultSet row) throws SQLException {
    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
      if (row.getMetaData().getColumnLabel(column).equalsIgnoreCase("total_row_versions")) {
        return row.getLong(column);
      }
    }
    return null;
  }

  /**
   * Returns a pattern for a name as InnoDB encodes it: two characters for some letters, and hex for
   * the rest.
   */
  private static String encoded(String name) {
    return Pattern.compile("\\W")
        .matcher(name)
        .replaceAll(
            other -> {
              char sign = other.group().charAt(0);
              return "(?:@"
                  + HexFormat.of().toHexDigits(sign)
                  + (sign >= 0xC0 && (sign < 0x2500 || sign >= 0xFF00) ? "|@..)" : ")");
            });
  }
}

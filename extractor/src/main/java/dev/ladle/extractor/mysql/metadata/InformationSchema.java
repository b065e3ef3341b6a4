package dev.ladle.extractor.mysql.metadata;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.CatalogCache;
import dev.ladle.extractor.source.RowMapper;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads MySQL's catalog for one table, from what was read for all of a run's if it can. */
record InformationSchema(JdbcPool database, CatalogCache cache) {
  /** Returns empty unless the table is among those that are read together. */
  <T> Optional<List<T>> shared(
      String columns, String from, String order, String schema, String table, RowMapper<T> mapper) {
    return cache.rows(
        columns + from,
        schema,
        table,
        names ->
            database.list(
                Sql.of(
                        "SELECT "
                            + columns
                            + ", table_name AS owner FROM information_schema."
                            + from
                            + " table_schema = ? AND table_name IN (",
                        schema)
                    .then(Sql.join(", ", names.stream().map(name -> Sql.of("?", name)).toList()))
                    .then(") " + order),
                row -> Map.entry(row.getString("owner"), mapper.map(row))));
  }

  /** {@code from} ends in WHERE or AND. */
  <T> List<T> rows(String columns, String from, String schema, String table, RowMapper<T> mapper) {
    return shared(columns, from, "", schema, table, mapper)
        .orElseGet(
            () ->
                database.list(
                    Sql.of(
                        "SELECT "
                            + columns
                            + " FROM information_schema."
                            + from
                            + " table_schema = ? AND table_name = ?",
                        schema,
                        table),
                    mapper));
  }
}

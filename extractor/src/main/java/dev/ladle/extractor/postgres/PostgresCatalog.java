package dev.ladle.extractor.postgres;

import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.source.CatalogCache;
import dev.ladle.extractor.source.RowMapper;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads PostgreSQL's catalog for one table, from what was read for all of a run's if it can. */
record PostgresCatalog(JdbcPool database, CatalogCache cache) {
  /** The query names the table as {@code ?::regclass} or {@code to_regclass(?)}, once. */
  <T> List<T> rows(String query, String where, String name, String from, RowMapper<T> mapper) {
    String schema = from.substring(0, from.length() - PostgresText.quote(name).length() - 1);
    return cache
        .rows(
            query,
            where,
            name,
            names ->
                database.list(
                    PostgresMetadata.catalog(
                        "SELECT found.*, owner.relname::text FROM pg_class owner, LATERAL ("
                            + query
                                .replace("?::regclass", "owner.oid::regclass")
                                .replace("to_regclass(?)", "owner.oid")
                            + ") AS found WHERE owner.relnamespace = ?::regnamespace AND"
                            + " owner.relname IN ("
                            + String.join(", ", Collections.nCopies(names.size(), "?"))
                            + ")",
                        Stream.concat(Stream.of(schema), names.stream()).toArray()),
                    row ->
                        Map.entry(
                            row.getString(row.getMetaData().getColumnCount()), mapper.map(row))))
        .orElseGet(() -> database.list(PostgresMetadata.catalog(query, from), mapper));
  }

  <T> List<T> rows(String query, Relation table, RowMapper<T> mapper) {
    return rows(query, table.database(), table.name(), table.from(), mapper);
  }
}

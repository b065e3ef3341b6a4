package dev.ladle.extractor.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.mysql.binlog.events.RefusedFileException;
import dev.ladle.extractor.mysql.binlog.rows.RowsDecoder;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** MySQL's binary log, read through the passes that a run shares. */
public record Binlog(JdbcPool database, BinlogServer server, LogCache cache) implements ChangeLog {
  @Override
  public void check(Selection rows, RowMapping mapping) throws IOException {
    Relation table = rows.relation();
    if (!table.isTransactional()) {
      throw new LadleException(
          "--changes binlog needs an InnoDB table, and %s is %s. Use a --check-column for it.",
          table.name(), table.isTable() ? "not one" : "a view");
    }
    for (SourceMetadata.Name each :
        Stream.concat(
                Stream.of(name(table)),
                server.cascades().causes(name(table)).stream().map(Cascades.Cause::table))
            .toList()) {
      if (!server.logs(each.database())) {
        throw new LadleException(
            "MySQL leaves the database %s out of its binary log. Change the server's binlog-do-db"
                + " or binlog-ignore-db, or use a --check-column.",
            each.database());
      }
      if (!each.equals(name(table)) && server.cascades().referencedColumns(each).isEmpty()) {
        throw new LadleException(
            "Changes of %s.%s cascade into %s, and this account cannot see that table. GRANT it"
                + " SELECT there.",
            each.database(), each.table(), table.name());
      }
    }
    checkOwnSql(rows, mapping);
    try {
      new RowsDecoder(
              database,
              new Decoding(describe(table), rows, mapping, List.of(), Image.AFTER),
              (batch, absent) -> {})
          .check();
    } catch (JdbcException e) {
      if (e.isTransient()) {
        throw e;
      }
      throw new LadleException(
          e,
          "MySQL cannot work out --where or --add-column for a row from the log: %s. Use the"
              + " table's own columns, each without its database.",
          e.said());
    }
  }

  /** The log shows only the table's own rows, so the user's SQL may depend on nothing else. */
  private void checkOwnSql(Selection rows, RowMapping mapping) {
    String filter = rows.condition().text();
    if (MySqlSyntax.computed("", filter, "int").isVolatile() || readsElsewhere(filter)) {
      throw new UsageException(
          "--where has a subquery or a stored function, or depends on the time, so a row could pass"
              + " it one day and not the next with no change in the log. Use only the row's own"
              + " columns, or a --check-column in place of --changes binlog.");
    }
    for (SourceColumn column : mapping.columns()) {
      if (readsElsewhere(column.sql())) {
        throw new UsageException(
            "--add-column %s has a subquery or a stored function, so its value could change with no"
                + " change in the log. Use only the row's own columns, or a --check-column in place"
                + " of --changes binlog.",
            column.name());
      }
    }
  }

  private boolean readsElsewhere(String sql) {
    String code = sql.replaceAll("'[^']*'", "");
    String unquoted = code.replaceAll("`[^`]*`", "");
    return unquoted.matches("(?is).*\\b(select|table)\\b.*")
        || (unquoted.contains("(")
            && server.storedFunctions().stream()
                .anyMatch(
                    name ->
                        Pattern.compile("(?iu)(?<![\\w$])" + Pattern.quote(name) + "`?\\s*\\(")
                            .matcher(code)
                            .find()));
  }

  @Override
  public boolean holds(LoggedTable definition, List<SourceColumn> columns) {
    return columns.stream().allMatch(column -> RowsDecoder.position(definition, column) >= 0);
  }

  private SourceMetadata.Name name(Relation table) {
    return server.name(table.database(), table.name());
  }

  @Override
  public LoggedTable describe(Relation table) {
    return new LoggedTable(
        database.list(
            Sql.of("SHOW FULL COLUMNS FROM " + table.from()),
            row ->
                new LoggedTable.LoggedColumn(
                    row.getString("Field"),
                    row.getString("Type"),
                    requireNonNullElse(row.getString("Collation"), ""))),
        server.cascades().causes(name(table)).stream()
            .map(Cascades.Cause::toString)
            .sorted()
            .toList());
  }

  @Override
  public Optional<Retention> retention() {
    return server.retention();
  }

  @Override
  public boolean isFiltered() {
    return server.filters();
  }

  @Override
  public SourceColumn column(LoggedTable.LoggedColumn logged) {
    return MySqlSyntax.computed(logged.name(), MySqlSyntax.quote(logged.name()), logged.type())
        .withCollation(logged.collation());
  }

  /** A file that the server will not send counts as purged, with all before it. */
  private <T> T inSendableFiles(Tasks.Work<List<BinlogPass>, T> work) throws IOException {
    List<BinlogPass> passes = cache.passesOf(server.uuid());
    synchronized (passes) {
      while (true) {
        try {
          return work.run(passes);
        } catch (RefusedFileException e) {
          if (!server.refuses(e.file())) {
            throw e;
          }
        }
      }
    }
  }

  @Override
  public Optional<Range> since(LogPosition position, Relation table) throws IOException {
    return inSendableFiles(
        passes -> {
          Optional<Range> shared = shared(passes, position, table);
          if (shared.isPresent()) {
            return shared;
          }
          LogPosition here = new BinlogFiles(database, server).find(position).orElse(null);
          if (here == null) {
            return Optional.empty();
          }
          shared = shared(passes, here, table);
          return Optional.of(shared.isPresent() ? shared.get() : begin(passes, here, table));
        });
  }

  private Optional<Range> shared(List<BinlogPass> passes, LogPosition position, Relation table) {
    return passes.stream()
        .filter(pass -> pass.serves(name(table)))
        .flatMap(
            pass ->
                pass.orderOf(position).stream()
                    .<Range>mapToObj(
                        order -> new BinlogRange(database, server, pass, name(table), order)))
        .findFirst();
  }

  @Override
  public Range since(Instant moment, Relation table) throws IOException {
    return inSendableFiles(
        passes -> {
          Predicate<BinlogPass> serves = pass -> pass.serves(name(table));
          BinlogPass shared =
              passes.stream()
                  .filter(serves)
                  .filter(pass -> !pass.completeFrom().isAfter(moment))
                  .findFirst()
                  .orElse(null);
          if (shared == null) {
            LogPosition start = new BinlogFiles(database, server).before(moment);
            shared =
                passes.stream()
                    .filter(serves)
                    .filter(pass -> !pass.completeFrom().isAfter(start.at()))
                    .findFirst()
                    .orElse(null);
            if (shared == null) {
              return begin(passes, start, table);
            }
          }
          return new BinlogRange(database, server, shared, name(table), shared.start());
        });
  }

  private Range begin(List<BinlogPass> passes, LogPosition start, Relation table)
      throws IOException {
    SourceMetadata.Name name = name(table);
    if (!cache.expected().test(name.database(), name.table())) {
      cache.expect((schema, other) -> name.equals(new SourceMetadata.Name(schema, other)), true);
    }
    BinlogPass pass = new BinlogPass(server, cache, start);
    pass.advance(database, server);
    passes.add(pass);
    return new BinlogRange(database, server, pass, name, pass.start());
  }
}

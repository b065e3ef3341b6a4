package dev.ladle.extractor.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.mysql.binlog.ddl.LoggedDdl;
import dev.ladle.extractor.mysql.binlog.events.RefusedFileException;
import dev.ladle.extractor.mysql.binlog.rows.RowsDecoder;
import dev.ladle.extractor.mysql.binlog.rows.ServerValues;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.types.MySqlSyntax;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceMetadata;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** MySQL's binary log, read through the passes that a run shares. */
public record Binlog(JdbcPool database, BinlogServer server, LogCache cache) implements ChangeLog {
  @Override
  public void check(Selection rows, RowMapping mapping, List<SourceColumn> key) throws IOException {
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
    checkMariaDbFeatures(table);
    try {
      RowsDecoder decoder =
          new RowsDecoder(
              database,
              new Decoding(describe(table), rows, mapping, List.of(), Image.AFTER),
              (batch, absent) -> {});
      if (decoder.needsServer() && !server.hasJsonTable()) {
        throw new LadleException(
            "MySQL 5.7 cannot work out --where, --add-column, or text in other character sets than"
                + " UTF-8, latin1 and ascii, for a row from the log. Use a --check-column for %s.",
            table.name());
      }
      decoder.check();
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

  private void checkMariaDbFeatures(Relation table) {
    if (server.isMariaDb() && tableTrait("table_type", name(table)).equals("SYSTEM VERSIONED")) {
      throw new LadleException(
          "--changes binlog cannot follow the system-versioned table %s, whose log holds its past"
              + " rows too. Use a --check-column for it.",
          table.name());
    }
    for (SourceColumn column : table.columns()) {
      if (column.type().declared().endsWith("COMPRESSED*/")) {
        throw new LadleException(
            "--changes binlog cannot read the COMPRESSED column %s. Use a --check-column for %s.",
            column.name(), table.name());
      }
    }
  }

  private String tableTrait(String trait, SourceMetadata.Name table) {
    return String.join(
        "",
        database.list(
            Sql.of(
                "SELECT "
                    + trait
                    + " FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                table.database(),
                table.table()),
            row -> requireNonNullElse(row.getString(1), "")));
  }

  @Override
  public String name() {
    return "binlog";
  }

  @Override
  public boolean canUndo() {
    return true;
  }

  @Override
  public Batch evaluate(Relation table, RowMapping constants) throws IOException {
    return ServerValues.constants(database, table, constants);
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

  private SourceMetadata.Name name(Relation table) {
    return server.name(table.database(), table.name());
  }

  @Override
  public LoggedTable describe(Relation table) {
    Cascades.Lineage lineage = server.cascades().lineage(name(table));
    LoggedTable own = describe(name(table), lineage);
    return new LoggedTable(
        own.columns(),
        lineage.causes().stream().map(Cascades.Cause::toString).sorted().toList(),
        own.traits(),
        own.foreignKeys(),
        lineage
            .ancestors(name(table))
            .map(
                names ->
                    names.stream()
                        .map(
                            name -> {
                              LoggedTable definition = describe(name, lineage);
                              return new LoggedTable.Ancestor(
                                  name.database(),
                                  name.table(),
                                  definition.keys().isEmpty()
                                      ? List.of()
                                      : new MySqlMetadata(database)
                                          .table(name.database(), name.table())
                                          .naturalKey(),
                                  definition);
                            })
                        .toList())
            .filter(all -> !all.isEmpty())
            .orElse(null));
  }

  private LoggedTable describe(SourceMetadata.Name table, Cascades.Lineage lineage) {
    String from = MySqlSyntax.quote(table.database()) + "." + MySqlSyntax.quote(table.table());
    List<LoggedTable.LoggedColumn> columns =
        new ArrayList<>(
            database.list(
                Sql.of("SHOW FULL COLUMNS FROM " + from),
                row ->
                    new LoggedTable.LoggedColumn(
                        row.getString("Field"),
                        row.getString("Type"),
                        requireNonNullElse(row.getString("Collation"), ""),
                        LoggedDdl.traits(
                            row.getString("Null").equals("YES"),
                            requireNonNullElse(row.getString("Extra"), "")))));
    if (server.isMariaDb()) {
      // It logs a hash for each unique index on long text.
      database
          .list(
              Sql.of(
                  "SHOW INDEX FROM "
                      + from
                      + " WHERE Index_type = 'HASH' AND Non_unique = 0 AND Seq_in_index = 1"),
              row -> row.getString("Key_name"))
          .forEach(
              index ->
                  columns.add(
                      new LoggedTable.LoggedColumn(
                          index + " hash ",
                          "bigint unsigned",
                          "",
                          Map.of(LoggedTable.LoggedColumn.HIDDEN, ""))));
    }
    List<LoggedTable.ForeignKey> keys = lineage.keysOf(table);
    return new LoggedTable(
        columns,
        List.of(),
        Map.of(LoggedDdl.COLLATION, tableTrait("table_collation", table)),
        keys.isEmpty() ? null : keys,
        null);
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
    List<BinlogPass> passes = cache.passesOf(server.instance());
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

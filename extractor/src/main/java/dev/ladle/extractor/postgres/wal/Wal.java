package dev.ladle.extractor.postgres.wal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.log.ReplicationSlot;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.postgres.types.PostgresType;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's log, read through the passes that a run shares.
 *
 * @param own null for a reader that only goes on from a position, which names its slot
 */
public record Wal(WalServer server, LogCache cache, @Nullable Slot own, boolean insertsOnly)
    implements ChangeLog {
  private static final Duration LONGEST_WAIT_FOR_WRITERS = Duration.ofMinutes(30);

  private static final String OBSTACLES =
      WalCatalog.TREE
          + """
          SELECT CASE WHEN relkind NOT IN ('r', 'p') THEN c.oid::regclass || ' is no plain table'
            WHEN relpersistence <> 'p' THEN c.oid::regclass || ' is unlogged'
            WHEN links <> '' AND NOT relispartition THEN c.oid::regclass || ' inherits from it'
            WHEN links = '' AND relispartition THEN 'it is a partition, and its parent can be copied'
            WHEN EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = id) THEN 'a subscription fills it, and may lag' END
          FROM tree JOIN pg_class c ON c.oid = id\
          """;

  // Once a table is published, its UPDATE fails unless it has such an identity.
  private static final String WITHOUT_IDENTITY =
      WalCatalog.TREE
          + """
          SELECT c.oid::regclass FROM tree JOIN pg_class c ON c.oid = id WHERE relkind = 'r' AND relreplident <> 'f' AND NOT EXISTS (
            SELECT FROM pg_index WHERE indrelid = id AND indimmediate AND indisvalid
              AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END
              AND ARRAY(SELECT json_array_elements_text(?::json)) <@ ARRAY(SELECT attname::text FROM pg_attribute
                WHERE attrelid = id AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])))\
          """;

  private static final String WRITERS =
      WalCatalog.TREE
          + """
          SELECT DISTINCT virtualtransaction FROM tree JOIN pg_locks ON relation = id
          WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND granted
            AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')\
          """;

  @Override
  public String name() {
    return "wal";
  }

  @Override
  public ChangeLog readBy(Reader reader, boolean ofInserts) throws IOException {
    return new Wal(server, cache, Slot.of(server, reader.name()), ofInserts);
  }

  @Override
  public Optional<ReplicationSlot> slot() {
    return Optional.ofNullable(own);
  }

  @Override
  public void check(Selection rows, RowMapping mapping, List<SourceColumn> key) throws IOException {
    server.check();
    Relation table = rows.relation();
    server.texts(OBSTACLES, table.from()).stream()
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(
            obstacle -> {
              throw new LadleException(
                  "--changes wal cannot follow %s, because %s. Use a --check-column for it.",
                  table.name(), obstacle);
            });
    LoggedTable definition = describe(table);
    if (!insertsOnly) {
      checkIdentity(table, definition, key);
    }
    for (SourceColumn column : mapping.columns()) {
      if (column.type().declared().equals("other xml") && !column.isAlwaysNull()) {
        throw new LadleException(
            "The log leaves the declaration out of the xml column %s. Exclude that, or use a"
                + " --check-column.",
            column.name());
      }
    }
    new ServerColumns(server, definition, rows, mapping).check();
    requireNonNull(own).toPublish(table, insertsOnly);
  }

  private void checkIdentity(Relation table, LoggedTable definition, List<SourceColumn> key) {
    List<String> names =
        key.stream()
            .flatMap(column -> WalRows.find(definition, column).stream())
            .filter(column -> !column.is(LoggedTable.LoggedColumn.GENERATED))
            .map(LoggedTable.LoggedColumn::name)
            .toList();
    if (names.size() < key.size()
        || table.indexes().stream()
            .anyMatch(
                index ->
                    index.deferred()
                        && index.unique()
                        && Relation.names(key).containsAll(index.columns()))) {
      throw new LadleException(
          "--changes wal follows each row by its key, and that of %s is deferrable or computed."
              + " Choose another --merge-key, or use a --check-column.",
          table.name());
    }
    List<String> lacking = server.texts(WITHOUT_IDENTITY, table.from(), new Gson().toJson(names));
    if (!lacking.isEmpty()) {
      throw new LadleException(
          "PostgreSQL would not log the former key (%s) of a changed row, and publishing the table"
              + " could make its UPDATEs fail. Give it that as its primary key, or run: %s;",
          String.join(", ", names),
          lacking.stream()
              .map(leaf -> "ALTER TABLE " + leaf + " REPLICA IDENTITY FULL")
              .collect(joining("; ")));
    }
  }

  @Override
  public void prepare(Relation table) throws IOException {
    Slot slot = requireNonNull(own);
    List<WalPass> passes = cache.passesOf(slot.name());
    synchronized (passes) {
      // A slot cannot decode a change that is older than its publications.
      boolean usable =
          slot.hasPublications()
              && slot.state().filter(Slot.State::usable).isPresent()
              && isReadable(passes, slot, table);
      for (String statement : slot.toPublish(table, insertsOnly)) {
        server.commit(statement);
      }
      if (!usable) {
        passes.clear();
        slot.create();
      }
    }
  }

  private boolean isReadable(List<WalPass> passes, Slot slot, Relation table) throws IOException {
    return pass(passes, slot, table).isPresent();
  }

  /**
   * A transaction is logged before others see it, and one that began before its table was published
   * is logged in part.
   */
  @Override
  public boolean awaitWriters(Relation table) throws IOException {
    Set<String> writers = new HashSet<>(server.texts(WRITERS, table.from()));
    Instant deadline = Instant.now().plus(LONGEST_WAIT_FOR_WRITERS);
    for (long pause = 10; !writers.isEmpty(); pause = Math.min(2 * pause, 1000)) {
      if (Instant.now().isAfter(deadline)) {
        throw new LadleException(
            "A transaction has been writing to %s for over %s minutes, and the load must wait for"
                + " it. End it, and run again.",
            table.name(), LONGEST_WAIT_FOR_WRITERS.toMinutes());
      }
      Tasks.sleep(Duration.ofMillis(pause));
      writers.retainAll(server.texts(WRITERS, table.from()));
    }
    return true;
  }

  @Override
  public boolean canUndo() {
    return false;
  }

  @Override
  public Batch evaluate(Relation table, RowMapping constants) throws IOException {
    return server.selector.select(constants, "(SELECT) AS one");
  }

  @Override
  public LoggedTable describe(Relation table) {
    return new WalCatalog(requireNonNull(own)).describe(table.database(), table.name());
  }

  @Override
  public Optional<Retention> retention() {
    return Optional.empty();
  }

  @Override
  public boolean isFiltered() {
    return false;
  }

  @Override
  public SourceColumn column(LoggedTable.LoggedColumn logged) {
    return SourceColumn.computed(
            logged.name(), PostgresText.quote(logged.name()), PostgresType.parse(logged.type()))
        .withCollation(logged.collation());
  }

  /** Returns empty if the slot is gone or cannot be read. */
  private Optional<WalPass> pass(List<WalPass> passes, Slot slot, Relation table)
      throws IOException {
    server.check();
    for (WalPass pass : passes) {
      if (pass.serves(table)) {
        return Optional.of(pass);
      }
    }
    if (!slot.hasPublications() || slot.state().filter(Slot.State::usable).isEmpty()) {
      return Optional.empty();
    }
    if (!WalPass.isWanted(cache.expected(), table.database(), table.name())) {
      cache.expect(
          (database, name) -> database.equals(table.database()) && name.equals(table.name()), true);
    }
    WalPass pass = new WalPass(slot, cache);
    if (!pass.begin()) {
      return Optional.empty();
    }
    passes.add(pass);
    return Optional.of(pass);
  }

  @Override
  public Optional<Range> since(LogPosition position, Relation table) throws IOException {
    if (!position.server().equals(server.id)) {
      throw new LadleException(
          "The snapshot stands in the log of another server or database than %s. Check --connect,"
              + " or run once with --full.",
          server.database.login());
    }
    Slot slot = new Slot(server, position.place().file());
    List<WalPass> passes = cache.passesOf(slot.name());
    synchronized (passes) {
      WalPass pass =
          (own != null && !own.name().equals(slot.name())) || !slot.name().matches("\\w+")
              ? null
              : pass(passes, slot, table).orElse(null);
      OptionalLong start = pass == null ? OptionalLong.empty() : pass.orderOf(position);
      return start.isEmpty()
          ? Optional.empty()
          : Optional.of(new WalRange(server, requireNonNull(pass), table, start.getAsLong()));
    }
  }

  @Override
  public Range since(Instant moment, Relation table) throws IOException {
    Slot slot = requireNonNull(own);
    List<WalPass> passes = cache.passesOf(slot.name());
    synchronized (passes) {
      return new WalRange(
          server,
          pass(passes, slot, table)
              .orElseThrow(
                  () ->
                      new LadleException(
                          "The replication slot %s has just been lost. Run again.", slot.name())),
          table,
          0);
    }
  }
}

package dev.ladle.extractor.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.log.ReplicationSlot;
import dev.ladle.extractor.schema.Relation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A slot, and its two publications: one of all changes, and one of inserts, which a table with no
 * key can join.
 */
public record Slot(WalServer server, String name) implements ReplicationSlot {
  static final String IN_USE = "55006";

  private static final String STATE =
      """
      SELECT confirmed_flush_lsn - '0/0', wal_status <> 'lost' AND plugin = 'pgoutput' AND database = current_database()
          AND to_jsonb(s) ->> 'invalidation_reason' IS NULL,
        COALESCE(pg_current_wal_lsn() - restart_lsn, 0),
        (SELECT setting::bigint << 20 FROM pg_settings WHERE name = 'max_slot_wal_keep_size')
      FROM pg_replication_slots s WHERE slot_name = ?\
      """;

  // A row filter, a list of columns, or rows under their parent's name would each hide changes.
  private static final String PUBLICATION =
      """
      SELECT concat_ws(', ', CASE WHEN pubinsert THEN 'insert' END, CASE WHEN pubupdate THEN 'update' END,
          CASE WHEN pubdelete THEN 'delete' END, CASE WHEN pubtruncate THEN 'truncate' END,
          CASE WHEN pubviaroot THEN 'root' END),
        pg_has_role(pubowner, 'USAGE'),
        r.prrelid IS NOT NULL OR puballtables,
        to_jsonb(r) ->> 'prqual' IS NOT NULL OR to_jsonb(r) ->> 'prattrs' IS NOT NULL
      FROM pg_publication p LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = ?::regclass WHERE pubname = ?\
      """;

  /** {@code confirmed} is where a read would begin. */
  record State(long confirmed, boolean usable, Held held) {}

  private record Publication(String publishes, boolean owned, boolean hasTable, boolean narrowed) {}

  /** Two servers' slots are noted side by side, so the name tells the database too. */
  static Slot of(WalServer server, String reader) {
    return new Slot(
        server,
        reader
            + "_"
            + UUID.nameUUIDFromBytes(server.id.getBytes(UTF_8)).toString().substring(0, 8));
  }

  String publication(boolean insertsOnly) {
    return name + (insertsOnly ? "_inserts" : "");
  }

  Optional<State> state() {
    return server
        .list(
            STATE,
            row ->
                new State(
                    row.getLong(1),
                    row.getBoolean(2),
                    new Held(row.getLong(3), row.getLong(4) < 0 ? null : row.getLong(4))),
            name)
        .stream()
        .findFirst();
  }

  boolean hasPublications() {
    return server
            .texts(
                "SELECT pubname FROM pg_publication WHERE pubname IN (?, ?)",
                publication(false),
                publication(true))
            .size()
        == 2;
  }

  /**
   * Returns the statements after which the table's changes are logged for it. It fails if the
   * account may not run them.
   */
  List<String> toPublish(Relation table, boolean insertsOnly) {
    List<String> statements = new ArrayList<>();
    boolean allowed = true;
    for (boolean ofInserts : List.of(false, true)) {
      String own = publication(ofInserts);
      String publishes = ofInserts ? "insert, truncate" : "insert, update, delete, truncate";
      Publication found =
          server
              .list(
                  PUBLICATION,
                  row ->
                      new Publication(
                          row.getString(1),
                          row.getBoolean(2),
                          row.getBoolean(3),
                          row.getBoolean(4)),
                  table.from(),
                  own)
              .stream()
              .findFirst()
              .orElse(null);
      if (found == null) {
        statements.add("CREATE PUBLICATION " + own + " WITH (publish = '" + publishes + "')");
        allowed &= isTrue("has_database_privilege(current_database(), 'CREATE')");
      } else if (ofInserts == insertsOnly
          && (!found.publishes.equals(publishes) || found.narrowed)) {
        throw new LadleException(
            "The publication %s would leave out changes of %s. Correct it, and run again: %s;",
            own,
            table.name(),
            found.narrowed
                ? "ALTER PUBLICATION " + own + " DROP TABLE " + table.from()
                : "ALTER PUBLICATION "
                    + own
                    + " SET (publish = '"
                    + publishes
                    + "', publish_via_partition_root = false)");
      }
      if (ofInserts == insertsOnly && (found == null || !found.hasTable)) {
        statements.add("ALTER PUBLICATION " + own + " ADD TABLE " + table.from());
        allowed &=
            (found == null || found.owned)
                && isTrue(
                    "pg_has_role((SELECT relowner FROM pg_class WHERE oid = ?::regclass), 'USAGE')",
                    table.from());
      }
    }
    if (!allowed) {
      throw new LadleException(
          "This account may not publish the changes of %s. Have its owner run this, and then run"
              + " again: %s;",
          table.name(), String.join("; ", statements));
    }
    return statements;
  }

  private boolean isTrue(String condition, Object... texts) {
    return server.list("SELECT " + condition, row -> row.getBoolean(1), texts).get(0);
  }

  /** Creates it in place of one that cannot be read. */
  void create() throws IOException {
    dropSlot();
    server.reporter.notice(
        "Creating the replication slot %s, which keeps PostgreSQL's log until ladle sync has read"
            + " it. ladle drop-slot gives it up.",
        name);
    server.texts("SELECT slot_name FROM pg_create_logical_replication_slot(?, 'pgoutput')", name);
  }

  private boolean dropSlot() {
    return !server
        .texts(
            "SELECT slot_name, pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE"
                + " slot_name = ?",
            name)
        .isEmpty();
  }

  @Override
  public Held advance(long offset) {
    try {
      server.texts(
          "SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots WHERE"
              + " slot_name = ? AND wal_status <> 'lost' AND confirmed_flush_lsn < ?::pg_lsn",
          LogSequenceNumber.valueOf(offset).asString(),
          name,
          LogSequenceNumber.valueOf(offset).asString());
    } catch (JdbcException e) {
      // The run that is reading it will advance it.
      if (!e.state().equals(IN_USE)) {
        throw e;
      }
    }
    return state().map(State::held).orElse(new Held(0, null));
  }

  @Override
  public void leave(Relation table) throws IOException {
    for (String own :
        server.texts(
            "SELECT pubname FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid WHERE"
                + " prrelid = ?::regclass AND pubname IN (?, ?)",
            table.from(),
            publication(false),
            publication(true))) {
      asOwner("ALTER PUBLICATION " + own + " DROP TABLE " + table.from());
    }
  }

  @Override
  public boolean drop() throws IOException {
    boolean dropped = dropSlot();
    asOwner("DROP PUBLICATION IF EXISTS " + publication(false) + ", " + publication(true));
    return dropped;
  }

  private void asOwner(String statement) throws IOException {
    try {
      server.commit(statement);
    } catch (JdbcException e) {
      if (!e.isDenied()) {
        throw e;
      }
      server.reporter.notice(
          "A publication holds no log, and only its owner may change it: %s;", statement);
    }
  }
}

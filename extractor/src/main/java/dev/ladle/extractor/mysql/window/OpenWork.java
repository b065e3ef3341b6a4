package dev.ladle.extractor.mysql.window;

import static java.util.Objects.requireNonNullElse;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.Watermark;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A statement or transaction that may yet commit a change with an earlier stamp.
 *
 * @param since when it began, less the second lost to rounding
 * @param transaction InnoDB's id, once it has changed rows
 */
record OpenWork(
    long connection, @Nullable String database, Instant since, @Nullable String transaction) {
  private record ServerThread(
      long id, @Nullable String database, @Nullable Instant runningSince, boolean waitsForLock) {}

  private record Transaction(
      String id,
      long connection,
      Instant started,
      boolean readOnly,
      boolean hasWritten,
      boolean ranThisQuery) {}

  /** The account needs the PROCESS privilege for this. */
  static List<OpenWork> list(JdbcSession session, Instant clock, Reporter reporter)
      throws IOException {
    Map<Long, ServerThread> processes = new HashMap<>();
    session
        .list(
            Sql.of(
                "SELECT id, db, command IN ('Query', 'Execute'), time, state LIKE 'Waiting"
                    + " for%lock' FROM information_schema.processlist WHERE id <> CONNECTION_ID()"),
            row ->
                new ServerThread(
                    row.getLong(1),
                    row.getString(2),
                    row.getBoolean(3) ? clock.minusSeconds(row.getLong(4) + 1) : null,
                    row.getBoolean(5)))
        .forEach(process -> processes.put(process.id, process));
    List<OpenWork> work = new ArrayList<>();
    for (ServerThread process : processes.values()) {
      // A write that waits for a table lock has its stamp already, but no transaction yet.
      if (process.waitsForLock && process.runningSince != null) {
        work.add(new OpenWork(process.id, process.database, process.runningSince, null));
      }
    }
    for (Transaction open : transactions(session, reporter)) {
      ServerThread process =
          processes.getOrDefault(
              open.connection, new ServerThread(open.connection, null, null, false));
      if (!open.readOnly) {
        work.add(
            new OpenWork(
                open.connection,
                process.database,
                Watermark.earlier(
                    open.started, requireNonNullElse(process.runningSince, open.started)),
                open.hasWritten ? open.id : null));
      }
    }
    return work;
  }

  private static List<Transaction> transactions(JdbcSession session, Reporter reporter)
      throws IOException {
    // MySQL may answer from a cache. A fresh answer lists this query itself.
    Predicate<List<Transaction>> isStale =
        list -> list.stream().noneMatch(Transaction::ranThisQuery);
    RetryPolicy<List<Transaction>> untilFresh =
        RetryPolicy.<List<Transaction>>builder()
            .handleResultIf(isStale::test)
            .abortIf((result, failure) -> failure != null)
            .withDelay(Duration.ofMillis(150))
            .withJitter(0.3)
            .withMaxRetries(20)
            .build();
    session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    List<Transaction> open;
    try {
      open = Failsafe.with(untilFresh).get(() -> transactions(session));
    } finally {
      session.execute("COMMIT");
    }
    if (isStale.test(open)) {
      reporter.warning(
          Warning.STALE_TRANSACTIONS,
          "MySQL's list of open transactions is stale, because something reads"
              + " information_schema.innodb_trx without pause. Only --lookback guards against late"
              + " commits.");
    }
    return open;
  }

  private static List<Transaction> transactions(JdbcSession session) {
    return session.list(
        Sql.of(
            "SELECT trx_id, trx_mysql_thread_id, TIMESTAMPDIFF(SECOND, '1970-01-01',"
                + " CONVERT_TZ(trx_started, 'SYSTEM', '+00:00')), trx_is_read_only OR"
                + " trx_autocommit_non_locking, trx_rows_modified > 0, trx_query LIKE '%"
                + UUID.randomUUID()
                + "%' FROM information_schema.innodb_trx"),
        row ->
            new Transaction(
                row.getString(1),
                row.getLong(2),
                Instant.ofEpochSecond(row.getLong(3) - 1),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getBoolean(6)));
  }

  /** It names no host or account, since a manifest keeps it. */
  String describe() {
    return (connection == 0
            ? "a prepared XA transaction"
            : "the transaction of MySQL connection " + connection)
        + (database == null ? "" : " in database " + database);
  }
}

package dev.ladle.extractor.mysql.binlog;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.run.LadleException;
import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.mysql.binlog.events.GtidSet;
import dev.ladle.extractor.mysql.binlog.rows.Spelling;
import dev.ladle.extractor.mysql.window.MySqlWatermarks;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What a server says about its binary log. Creating this fails, with every remedy, unless the log
 * can be read exactly.
 */
public final class BinlogServer {

  /** The log's end, and the databases that it is limited to or leaves out. */
  record Status(LogPosition.Place end, List<String> only, List<String> ignored) {}

  private final JdbcPool database;
  private final Map<String, String> settings = new HashMap<>();
  private final boolean replica;
  private final Status first;
  private final Spelling spelling;
  private final Cascades cascades;
  private @Nullable List<String> storedFunctions;
  private final Set<String> refusedFiles = ConcurrentHashMap.newKeySet();
  private @Nullable Boolean restored;
  private final Optional<ChangeLog.Retention> retention;

  public BinlogServer(JdbcPool database) {
    this.database = database;
    database
        .list(
            Sql.of(
                "SHOW GLOBAL VARIABLES WHERE Variable_name REGEXP"
                    + " '^(version|hostname|port|datadir|server_(id|uuid)|log_bin|log_(replica|slave)_updates|binlog_.*|expire_logs_days|gtid_mode|lower_case_table_names|innodb_native_foreign_keys)$'"),
            row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    if (setting("version").matches("(5\\.[0-6]|10\\.[0-5])\\..*")) {
      throw new LadleException(
          "--changes binlog needs MySQL 5.7 or MariaDB 10.6 at least, and this is %s. Use a"
              + " --check-column.",
          setting("version"));
    }
    if (!setting("binlog_storage_engine").isEmpty()) {
      throw new LadleException(
          "--changes binlog cannot read a log that binlog_storage_engine keeps in InnoDB. Use a"
              + " --check-column.");
    }
    String set = hasCommitTimes() ? "SET PERSIST" : "in my.cnf too, SET GLOBAL";
    List<String> remedies = new ArrayList<>();
    if (!setting("log_bin").equals("ON")) {
      remedies.add("start the server with log_bin");
    }
    new TreeMap<>(
            Map.of(
                "binlog_format", "ROW", "binlog_row_image", "FULL", "binlog_row_value_options", ""))
        .forEach(
            (name, needed) -> {
              if (!settings.getOrDefault(name, needed).equals(needed)) {
                remedies.add(set + " " + name + " = '" + needed + "'");
              }
            });
    List<String> grants = new ArrayList<>();
    if (isMariaDb() && isDenied("SHOW SLAVE STATUS")) {
      grants.add("SLAVE MONITOR");
    }
    if (isDenied("SHOW BINLOG EVENTS LIMIT 1")) {
      grants.add("REPLICATION SLAVE");
    }
    if (isDenied(statusQuery())) {
      grants.add("REPLICATION CLIENT");
    }
    if (!grants.isEmpty()) {
      remedies.add(
          "GRANT "
              + String.join(", ", grants)
              + " ON *.* TO "
              + new MySqlWatermarks(database).account());
    }
    replica =
        !grants.contains("REPLICATION CLIENT")
            && !grants.contains("SLAVE MONITOR")
            && new MySqlWatermarks(database).isReplica();
    if (replica
        && setting("log_slave_updates").concat(setting("log_replica_updates")).contains("OFF")) {
      remedies.add("start this replica with log_replica_updates");
    }
    if (!remedies.isEmpty()) {
      throw new LadleException(
          "--changes binlog cannot use the binary log of %s as it is. To correct that: %s;",
          database.login(), String.join("; ", remedies));
    }
    first = status();
    String sample =
        hasJsonTable()
            ? "1.0"
            : database.one(
                Sql.of(
                    "SELECT CAST(JSON_ARRAY(1e0, CHAR(31 USING utf8),  CAST(REPEAT('x', 99) AS"
                        + " BINARY)) AS CHAR)"),
                row -> row.getString(1));
    spelling =
        new Spelling(
            sample.contains("1.0"), !sample.contains("\n"), sample.indexOf(0x1F) < 0, !isMariaDb());
    retention = LogRetention.of(database, settings, set);
    cascades = new Cascades(database, setting("innodb_native_foreign_keys").equals("OFF"));
  }

  private String setting(String name) {
    return settings.getOrDefault(name, "");
  }

  private boolean isDenied(String query) {
    try {
      database.list(Sql.of(query), row -> true);
      return false;
    } catch (JdbcException e) {
      if (!e.isDenied()) {
        throw e;
      }
      return true;
    }
  }

  private String statusQuery() {
    return !hasCommitTimes() || setting("version").matches("8\\.[01]\\..*")
        ? "SHOW MASTER STATUS"
        : "SHOW BINARY LOG STATUS";
  }

  Status status() {
    return database.one(
        Sql.of(statusQuery()),
        row ->
            new Status(
                new LogPosition.Place(row.getString(1), row.getLong(2)),
                names(row.getString(3)),
                names(row.getString(4))));
  }

  private static List<String> names(String list) {
    return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }

  boolean logs(String schema) {
    return first.only.isEmpty() ? !first.ignored.contains(schema) : first.only.contains(schema);
  }

  Spelling spelling() {
    return spelling;
  }

  boolean isMariaDb() {
    return setting("version").toLowerCase(Locale.ROOT).contains("mariadb");
  }

  /** False if a transaction is stamped with the start of its last statement. */
  boolean hasCommitTimes() {
    return !isMariaDb() && hasJsonTable();
  }

  /**
   * MySQL 5.7 takes no lock on a child for a cascade, and a rebuild of the child loses those that
   * are still open.
   */
  boolean alterMayLoseCascades(SourceMetadata.Name table) {
    return setting("version").startsWith("5.") && !cascades().causes(table).isEmpty();
  }

  boolean hasJsonTable() {
    return !setting("version").startsWith("5.");
  }

  /** MariaDB has none, so there the time at which a file was made tells two logs apart. */
  String uuid() {
    return isMariaDb() ? "mariadb-" + id() : setting("server_uuid");
  }

  /** Tells it from the run's other servers. */
  String instance() {
    return String.join(" ", uuid(), setting("hostname"), setting("port"), setting("datadir"));
  }

  long id() {
    return Long.parseLong(setting("server_id"));
  }

  boolean hasGtids() {
    return setting("gtid_mode").equals("ON");
  }

  /**
   * True if it gets transactions from another server, and so may not have all that have committed.
   */
  boolean isReplica() {
    return replica;
  }

  /** Returns the names of the functions that may read tables. */
  synchronized List<String> storedFunctions() {
    if (storedFunctions == null) {
      storedFunctions =
          database.list(
              Sql.of(
                  "SELECT routine_name FROM information_schema.routines WHERE routine_type ="
                      + " 'FUNCTION' AND routine_schema <> 'sys' AND (sql_data_access <> 'NO SQL'"
                      + " OR is_deterministic = 'NO')"),
              row -> row.getString(1));
    }
    return storedFunctions;
  }

  Cascades cascades() {
    return cascades;
  }

  /** Returns a table's name as the log spells it. */
  SourceMetadata.Name name(String schema, String table) {
    return setting("lower_case_table_names").equals("0")
        ? new SourceMetadata.Name(schema, table)
        : new SourceMetadata.Name(schema.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }

  Optional<ChangeLog.Retention> retention() {
    return retention;
  }

  /**
   * True if it leaves out the statements of sessions that use some other database, whichever table
   * they change.
   */
  boolean filters() {
    return !first.only.isEmpty() || !first.ignored.isEmpty();
  }

  /** Notes a file that it will not send, and returns false if that was known. */
  boolean refuses(String file) {
    return refusedFiles.add(file);
  }

  boolean hasRefused(String file) {
    return refusedFiles.contains(file);
  }

  /**
   * Returns the transactions that it holds and its log does not: those of purged files, and those
   * that came with a dump.
   */
  GtidSet purged() {
    return GtidSet.parse(
        database.one(Sql.of("SELECT @@GLOBAL.gtid_purged"), row -> row.getString(1)));
  }

  /**
   * A dump is loaded past the log, at a time that only its tables show. It is long ago for any
   * other server.
   */
  synchronized Instant restoredAt(SourceMetadata.Name table) {
    if (restored == null) {
      restored = hasGtids() && new BinlogFiles(database, this).lackDump();
    }
    return !restored
        ? Instant.EPOCH
        : database.one(
            Sql.of(
                "SELECT COALESCE(MAX(UNIX_TIMESTAMP(create_time)), 0) + 1 FROM"
                    + " information_schema.tables WHERE table_schema = ? AND table_name = ?",
                table.database(),
                table.table()),
            row -> Instant.ofEpochSecond(row.getLong(1)));
  }

  /** A session's NOW() can be set, and the log's commit times cannot. */
  Instant clock() {
    return database.one(
        Sql.of("SELECT UNIX_TIMESTAMP() + TIMESTAMPDIFF(SECOND, NOW(), SYSDATE())"),
        row -> Instant.ofEpochSecond(row.getLong(1)));
  }
}
